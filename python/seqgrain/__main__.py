"""Where the `seqgrain` program starts."""

import atexit
import gc


def run() -> None:
    # Searching the imported modules for cycles, as they load and again at exit, finds nothing
    # and takes a tenth of a short command's time.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    from .cli import main

    main(prog_name="seqgrain")


if __name__ == "__main__":
    run()
