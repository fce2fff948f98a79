"""Whether a fit's intervals, classes, verdict and rescaling hold on others' simulations."""

from collections.abc import Sequence

import numpy as np
import seqgrain as sg

from .accuracy import trusted_pairs
from .harness import at_least, at_most, judge
from .simulators import INDELS, K80, Rows, art, indelible, mapped, pbsim, random_tree, two_taxa

REPLICATES = 200
GTR = "[submodel] GTR 5 0.8 1.2 1.0 0.65 4 [statefreq] 0.3 0.2 0.28 0.22"
AT_RICH = "[submodel] HKY 4 [statefreq] 0.4 0.1 0.4 0.1"
WAG = "[submodel] WAG"


def in_corpora(alignments: list[Rows], size: int) -> list[list[Rows]]:
    return [alignments[first : first + size] for first in range(0, len(alignments), size)]


def coverage(name: str, corpora: list[list[Rows]], *, trained: bool = False) -> None:
    """The truth is each pair's own log-odds in the true alignments of all the corpora together."""
    counts = [sg.count_substitutions(corpus) for corpus in corpora]
    whole = sum(counts[1:], counts[0])
    joint, letters = (whole.table + whole.table.T) / (2 * whole.columns), whole.alphabet
    truth = np.log2(joint / np.outer(joint.sum(0), joint.sum(0)))
    costs = whole.gaps.chances.costs()
    hits: dict[str, list[bool]] = {"substitutions": [], "matches": [], "gaps": []}
    for corpus, own in zip(corpora, counts, strict=True):
        fit = sg.train_matrix(corpus) if trained else sg.fit_matrix(own)
        for (a, b), (low, high) in ((tuple(pair), ends) for pair, ends in fit.intervals.items()):
            covers = low <= truth[letters.index(a), letters.index(b)] <= high
            hits["matches" if a == b else "substitutions"].append(covers)
        for cost, (low, high) in fit.gap_intervals.items() if whole.gaps.count else ():
            hits["gaps"].append(low <= getattr(costs, cost) <= high)
    shares = {kind: float(np.mean(own)) for kind, own in hits.items() if own}
    detail = ", ".join(f"{kind} {share:.1%}" for kind, share in shares.items())
    judge(f"cover: {name}", detail, all(0.9 <= share <= 0.99 for share in shares.values()))


def intervals() -> None:
    def single(model: str, tree: str, length: int) -> list[list[Rows]]:
        return in_corpora(indelible(model, tree, length, REPLICATES), 1)

    coverage("one pair, K80", single(f"{K80} {INDELS}", two_taxa(0.2), 5000))
    coverage("50 rows, shallow tree", single(K80, random_tree(50, 0.005, 1), 2000))
    gamma = f"{K80} {INDELS} [rates] 0 0.5 0"
    coverage("50 rows, gamma rates", single(gamma, random_tree(50, 0.03, 2), 2000))
    distances = enumerate(np.linspace(0.05, 0.8, 16).tolist(), 1)
    blocks = [
        rows
        for seed, far in distances
        for rows in indelible(f"{K80} {INDELS}", two_taxa(far), 200, 4 * REPLICATES, seed)
    ]
    shuffled = [blocks[at] for at in np.random.default_rng(0).permutation(len(blocks))]
    coverage("blocks from 0.05 to 0.8", in_corpora(shuffled, 64))
    coverage("GTR", single(GTR, two_taxa(0.2), 5000))
    proteins = in_corpora(indelible(f"{WAG} {INDELS}", two_taxa(0.7), 300, 100 * 60), 100)
    coverage("proteins", proteins)
    coverage("proteins, trained", proteins[:40], trained=True)
    for distance in 0.1, 0.4:
        pairs = indelible(f"{K80} {INDELS}", two_taxa(distance), 300, 60 * REPLICATES)
        coverage(f"trained at {distance}", in_corpora(pairs, 60), trained=True)
    coverage("trained, one pair", single(f"{K80} {INDELS}", two_taxa(0.2), 5000), trained=True)


def classes() -> None:
    def found(name: str, fits: Sequence[sg.MatrixFit]) -> None:
        share = float(np.mean([fit.partition.code == "010010" for fit in fits]))
        at_least(f"true classes: {name}", share, 0.9, "")

    tips = ",".join(f"H{number}:0.002" for number in range(25))
    families = indelible(K80, f"(R:0.1,({tips}):0.05);", 2000, 100)
    haplotypes = [[(rows[0], row) for row in rows[1:]] for rows in families]
    found("25 haplotypes", [sg.fit_matrix(pairs) for pairs in haplotypes])
    found("25 haplotypes, trained", [sg.train_matrix(pairs) for pairs in haplotypes])
    samples = enumerate(indelible(K80, two_taxa(0.04), 10_000, 100))
    found(
        "ART reads, 30 deep",
        [
            sg.fit_matrix(mapped(art(sample, 30, seed), genome))
            for seed, (genome, sample) in samples
        ],
    )
    found(
        "fragments",
        [
            sg.fit_matrix(
                [
                    ("-" * at + row[at : at + 100]).ljust(900, "-")
                    for row in rows
                    for at in range(0, 900, 100)
                ]
            )
            for rows in indelible(K80, random_tree(12, 0.04, 3), 900, REPLICATES)
        ],
    )


def recall(matrix: sg.ScoringMatrix | str, tests: Sequence[Rows]) -> float:
    """The percentage of the true pairs of letters that the optimal alignments have."""
    made = sg.read_alignments(tests)
    hits, truths = (
        sg.align_pairs(made.targets, made.queries, matrix),
        list(map(trusted_pairs, tests)),
    )
    right = (trusted_pairs(hit.rows) & truth for hit, truth in zip(hits, truths, strict=True))
    return 100 * sum(map(len, right)) / sum(map(len, truths))


def without_gap_columns(rows: Rows) -> Rows:
    columns = [column for column in zip(*rows, strict=True) if "-" not in column]
    return tuple(map("".join, zip(*columns, strict=True)))


def verdicts() -> None:
    def follow(name: str, training: Sequence[Rows], tests: Sequence[Rows]) -> None:
        fit = sg.fit_matrix(training)
        assert fit.verdict
        own, rival = recall(fit.matrix, tests), recall(fit.verdict.rival, tests)
        cost = own - rival if fit.verdict.keep else rival - own
        detail = f"fit {own:.2f}, {fit.verdict.rival} {rival:.2f}; use {fit.verdict.keep or 'fit'}"
        judge(f"verdict: {name}", detail, cost <= 0.5)

    long_gaps = "[indelmodel] POW 1.5 60 [indelrate] 0.04"
    for name, model, distance, pairs in [
        ("99% identity", f"{K80} {INDELS}", 0.01, 100),
        ("94% identity", f"{K80} {INDELS}", 0.06, 100),
        ("80% identity", f"{GTR} {INDELS}", 0.25, 100),
        ("65% identity", f"{K80} {INDELS}", 0.5, 100),
        ("three pairs", f"{K80} {INDELS}", 0.3, 3),
        ("no transition bias", f"[submodel] JC {INDELS}", 0.15, 100),
        ("long gaps", f"{K80} {long_gaps}", 0.25, 100),
        ("AT-rich, close", f"{AT_RICH} {INDELS}", 0.05, 100),
        ("AT-rich, distant", f"{AT_RICH} {INDELS}", 0.4, 100),
        ("trimmed", f"{K80} {INDELS}", 0.25, 100),
        ("trimmed, long gaps", f"{AT_RICH} {long_gaps}", 0.3, 100),
        ("proteins", f"{WAG} {INDELS}", 0.8, 100),
    ]:
        made = indelible(model, two_taxa(distance), 400, pairs + 400, seed=7)
        training = (
            list(map(without_gap_columns, made[:pairs])) if "trimmed" in name else made[:pairs]
        )
        follow(name, training, made[pairs:])
    genome = indelible(K80, two_taxa(0.1), 50_000, 1)[0][0]
    for name, reads in (
        ("pbsim reads", sg.read_alignments(pbsim(genome, 6, 1))),
        ("ART reads", sg.read_alignments(art(genome, 4, 1), reference={"genome": genome})),
    ):
        follow(name, list(reads[::2]), list(reads[1::2]))


def rescaling() -> None:
    close, far, tests = (
        indelible(f"{K80} {INDELS}", two_taxa(distance), 400, 400, seed)
        for seed, distance in enumerate((0.031, 0.43, 0.43), 1)
    )
    near, direct = sg.fit_matrix(close), sg.fit_matrix(far)
    moved = near.matrix.rescale(direct.counts.identity)
    before, after, best = (recall(matrix, tests) for matrix in (near.matrix, moved, direct.matrix))
    name = f"a fit at {near.counts.identity:.0%} used at {direct.counts.identity:.0%}"
    judge(name, f"as it is {before:.1f}, rescaled {after:.1f}, direct fit {best:.1f}", None)
    at_most("recall lost by rescaling", best - after, 1, "points")


def main() -> None:
    intervals()
    classes()
    verdicts()
    rescaling()
