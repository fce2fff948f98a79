"""Builds the reference from the docstrings. `scripts/build-reference` runs it."""

from sphinx.application import Sphinx

project = "seqgrain"
extensions = ["sphinx.ext.autodoc", "sphinx.ext.napoleon"]
default_role = "literal"
autodoc_member_order = "bysource"
autodoc_typehints = "none"
napoleon_use_ivar = True


def _hide_internals(
    _app: object, _kind: str, _name: str, member: object, skip: bool, _options: object
) -> bool:
    return skip or (member.__doc__ or "").startswith("For seqgrain's own use")


def setup(app: Sphinx) -> None:
    app.connect("autodoc-skip-member", _hide_internals)
