import random
import tracemalloc

from coref_opt.comparison.disk_mapping import DiskMapping


def test_a_value_can_be_replaced_and_keeps_its_place():
    mapping = DiskMapping([("a", [1]), ("b", [2])])
    mapping["a"] = [3]
    mapping["b"].append("lost with its copy")
    assert list(mapping.items()) == [("a", [3]), ("b", [2])]


def test_values_do_not_stay_in_memory():
    tracemalloc.start()
    try:
        mapping = DiskMapping((str(seed), random.Random(seed).randbytes(100_000)) for seed in range(100))
        held, _ = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert held < 500_000
    assert mapping["7"] == random.Random(7).randbytes(100_000)
