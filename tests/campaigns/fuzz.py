"""Coverage-guided fuzzing of one reader, with atheris. Further arguments go to libFuzzer.

python -m tests.campaigns.fuzz core|formula|domain|assume|result CORPUS_FOLDER -max_total_time=120
"""

import random
import sys
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["kernelalgebra"]):
    import kernelalgebra.interop.notation.typed
    import kernelalgebra.interop.reading
    import kernelalgebra.result  # noqa: F401
from tests.campaigns import readers


def _decoded(data):
    return data.decode(errors="ignore")


def _encoded(text):
    return text.encode(errors="ignore")


def fuzz(reader, folder, *options):
    def by_bytes(text):
        return _decoded(atheris.Mutate(_encoded(text), len(_encoded(text)) + 20))

    def mutate(data, max_size, seed):
        rng = random.Random(seed)
        return _encoded(readers.damaged(rng, reader, _decoded(data), rng.choice([None, by_bytes])))[:max_size]

    Path(folder).mkdir(exist_ok=True)
    for place, text in enumerate(readers.examples(reader)):
        Path(folder, f"example-{place}").write_bytes(_encoded(text))
    arguments = [sys.argv[0], folder, "-timeout=20", *options]
    atheris.Setup(arguments, lambda data: readers.READERS[reader](_decoded(data)), custom_mutator=mutate)
    atheris.Fuzz()


if __name__ == "__main__":
    fuzz(*sys.argv[1:])
