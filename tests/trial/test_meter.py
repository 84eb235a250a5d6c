"""What counts as a process's memory."""

import mmap
import os

from conformance.trial.meter import private_memory

MIB = 2**20


def test_memory_counts_the_heap_and_no_mapped_file(tmp_path):
    (file := tmp_path / "program").write_bytes(bytes(64 * MIB))
    before = private_memory(os.getpid())
    with file.open("rb") as opened, mmap.mmap(opened.fileno(), 0, prot=mmap.PROT_READ) as mapped:
        assert mapped.find(b"x") == -1  # which reads every page
        heap = b"x" * (64 * MIB)
        assert round((private_memory(os.getpid()) - before) / len(heap)) == 1
