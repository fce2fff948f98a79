"""The streaming driver, and the writer through which every batch reaches a file."""

from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import AbstractContextManager, contextmanager
from types import TracebackType
from typing import Any

from .._work import Progress
from ..errors import SeqgrainError
from .formats import PathLike, shown
from .output import Output, together


class Encoder[Batch]:
    """Turns the batches of one file into bytes. There is one subclass for each kind of format."""

    # BAM is compressed whatever the file's name.
    needs_gzip = False

    def encode(self, batch: Batch) -> Iterator[bytes]:
        """The bytes of a batch, in parts of bounded size."""
        raise NotImplementedError

    def finish(self) -> Iterator[bytes]:
        """The bytes that could not be made before the last batch."""
        return iter(())


class Writable:
    """A result that can be saved, or written as one batch of a stream."""

    def encoder(self, path: PathLike, format: str | None, threads: int | None) -> Encoder[Any]:
        """For seqgrain's own use: what `Writer` needs to write batches like this one."""
        raise NotImplementedError

    def save(
        self, path: PathLike, format: str | None = None, *, threads: int | None = None
    ) -> None:
        """Writes a file, whole or not at all.

        Args:
            path: The file, or `-` for standard output. Its suffixes choose the format and the
                compression, as in `reads.fq.gz`.
            format: Overrides the suffix. The class's description lists the choices.
            threads: For formatting and compression. All cores by default.

        Raises:
            SeqgrainError: If the format cannot hold this result, or the file cannot be written.
        """
        with Writer(path, format, threads=threads) as writer:
            writer.write(self)


class Writer:
    """Writes batch after batch to one file, which appears only if the `with` block completes.

    A batch is `Sequences`, `AlignedPairs`, `Alignments` or `StrandCalls`, and each of those lists
    its formats. All the batches of a file must be of one kind.

    Args:
        path: The file, or `-` for standard output. Its suffixes choose the format and the
            compression, as in `reads.fq.gz`.
        format: Overrides the suffix.
        threads: For formatting and compression. All cores by default.

    Examples:
        >>> with sg.Writer("long.fa.gz") as writer:
        ...     for reads in sg.stream_sequences("examples/reads.fa"):
        ...         writer.write(reads[reads.lengths > 10])
        >>> bool(sg.read_sequences("long.fa.gz").lengths.min() > 10)
        True
    """

    def __init__(self, path: PathLike, format: str | None = None, *, threads: int | None = None):
        self._output, self._format, self._threads = Output(path, threads), format, threads
        self._encoder: Encoder[Any] | None = None
        self._kind: type | None = None
        self._context: AbstractContextManager[None] | None = None
        self._is_open = False

    def write(self, batch: Writable) -> None:
        """Adds a batch to the file.

        Args:
            batch: The next results.

        Raises:
            SeqgrainError: If the format cannot hold the batch, or the file cannot be written.
        """
        path = self._output.path
        if not self._is_open:
            raise SeqgrainError("a Writer writes only inside its `with` block")
        if not isinstance(batch, self._kind or Writable):
            wanted = self._kind.__name__ if self._kind else "a batch, such as Sequences"
            raise SeqgrainError(f"{shown(path)}: expected {wanted}, not {type(batch).__name__}")
        if self._encoder is None:
            self._encoder, self._kind = (
                batch.encoder(path, self._format, self._threads),
                type(batch),
            )
            if self._encoder.needs_gzip:
                self._output.compression = "gzip"
        for part in self._encoder.encode(batch):
            self._output.write(part)

    @staticmethod
    @contextmanager
    def together(*writers: Writer) -> Iterator[None]:
        """A `with` block for several writers, whose files all appear or none does.

        Args:
            *writers: Writers that are not open yet.
        """
        with together(*(writer._output for writer in writers)):
            for writer in writers:
                writer._is_open = True
            try:
                yield
            finally:
                for writer in writers:
                    writer._is_open = False
            for writer in writers:
                for part in writer._encoder.finish() if writer._encoder else ():
                    writer._output.write(part)

    def __enter__(self) -> Writer:
        self._context = Writer.together(self)
        self._context.__enter__()
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        if self._context:
            self._context.__exit__(kind, error, traceback)


def stream[SizedBatch: Sized](
    batches: Iterable[SizedBatch],
    step: Callable[[SizedBatch], Writable | tuple[Writable, ...]],
    *outputs: PathLike | Writer,
    threads: int | None = None,
    progress: bool | None = None,
) -> None:
    """Passes each batch through a step and writes the results, in flat memory.

    Args:
        batches: As from `stream_sequences` or `stream_alignments`.
        step: Gives a batch's result or, for several outputs, a tuple with one for each.
        *outputs: Paths, or writers that are not open yet. All the files appear, or none does.
        threads: For formatting and compression. All cores by default.
        progress: Whether to show a bar. By default slow work shows one on a terminal.

    Raises:
        SeqgrainError: If the input is bad, or an output cannot be written.

    Examples:
        >>> reads = sg.stream_sequences("examples/reads.fa")
        >>> sg.stream(reads, sg.orient, "calls.csv")
        >>> print(open("calls.csv").readline()[:23])
        read,strand,probability
    """
    writers = [
        output if isinstance(output, Writer) else Writer(output, threads=threads)
        for output in outputs
    ]
    with Writer.together(*writers), Progress(progress, "working", "records") as advance:
        for batch in batches:
            found = step(batch)
            results = found if isinstance(found, tuple) else (found,)
            if len(results) != len(writers):
                raise SeqgrainError(
                    f"the step gave {len(results)} results for {len(writers)} outputs"
                )
            for writer, result in zip(writers, results, strict=True):
                writer.write(result)
            advance(len(batch))
