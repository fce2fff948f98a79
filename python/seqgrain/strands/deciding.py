"""From the kinds of evidence to one calibrated sum, and from that to a call."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from .. import _native
from .._arrays import frozen
from .._work import Workers
from ..data.alphabets import DNA
from ..data.reading_sequences import Borrowed
from .adaptation import Evidence, Model
from .calls import StrandCalls
from .evidence import chance
from .markov import MarkovChain
from .pairs import Fragments
from .stretches import Weigher
from .summary import REASONS

# Two kinds of evidence conflict if they oppose each other with this many bits each.
CONFLICT_BITS = 2.0


@dataclass(frozen=True)
class Caller:
    """The settings of `orient`."""

    model: Model
    pool: bool
    confidence: float
    how: Workers

    def called(
        self, batches: Iterable[Fragments], weigher: Weigher[Fragments]
    ) -> Iterator[tuple[Fragments, StrandCalls]]:
        for fragments, evidence in weigher.weighed(batches, self._checked):
            yield fragments, self.calls(fragments, evidence)

    def _checked(self, fragments: Fragments) -> Borrowed:
        if self.pool or not isinstance(self.model, MarkovChain):
            _native.check_read_lengths(fragments.reads.texts)
        fragments.reads.expect(DNA, "orienting")
        fragments.check_names()
        return fragments.as_first_reads()

    def calls(self, fragments: Fragments, evidence: Evidence) -> StrandCalls:
        """An entry for each read. Mates get the same call, with opposite signs."""
        how = self.how._replace(advance=None)
        parts = np.zeros((4, len(fragments)))
        sequence, tail, pool, library = parts
        sequence[:], tail[:], library[:] = evidence.sequence, evidence.tail, evidence.library
        if self.pool:
            pool += _native.pool_log_odds(fragments.as_first_reads().texts, parts.sum(0), how)
        first, second, words = fragments.firsts, fragments.seconds, evidence.words.copy()
        parts[:, first] = (parts[:, first] + parts[:, second]) * fragments.shares(how)
        words[first] = words[second] = words[first] + words[second]
        library += evidence.prior * (words > 0)
        parts[:, second] = -parts[:, first]

        bits = log_odds = parts.sum(0)
        if isinstance(self.model, MarkovChain):
            bits = self.model.calibration(log_odds, words)
        error_chance = chance(-np.abs(bits))
        strand = np.sign(bits).astype(np.int8) * (1 - error_chance >= self.confidence)
        unsure, reasons = np.flatnonzero(strand == 0), np.zeros(len(strand), np.uint8)
        most, least = parts[:, unsure].max(0), parts[:, unsure].min(0)
        causes = {
            "too short": words[unsure] == 0,
            "non-coding library": evidence.is_non_coding[unsure],
            "conflicting evidence": (most > CONFLICT_BITS) & (least < -CONFLICT_BITS),
        }
        codes = [REASONS.index(cause) for cause in causes]
        reasons[unsure] = np.select([*causes.values()], codes, REASONS.index("weak evidence"))
        reasons[second] = reasons[first]
        read_counts = np.ones(len(strand), np.uint8)
        read_counts[first], read_counts[second] = 2, 0
        texts = fragments.reads.texts
        has_names = not isinstance(texts, tuple) and texts.has_names
        return StrandCalls(
            strand=frozen(strand, np.int8),
            probability=frozen(np.where(bits > 0, 1 - error_chance, error_chance)),
            log_odds=frozen(log_odds),
            sequence_log_odds=frozen(sequence),
            tail_log_odds=frozen(tail),
            pool_log_odds=frozen(pool),
            library_log_odds=frozen(library),
            reason_codes=frozen(reasons, np.uint8),
            read_counts=frozen(read_counts, np.uint8),
            name_records=fragments.reads.records.names_only() if has_names else None,
            left_out=fragments.reads.left_out,
        )
