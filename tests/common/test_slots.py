from threading import Thread

from duebook.common.slots import Slots


def test_a_freed_slot_goes_to_the_longest_waiter_and_not_back_to_its_holder():
    slots, served, threads = Slots(1), [], []

    def take(name):
        assert slots.acquire(timeout=60)
        served.append(name)
        slots.release()

    assert slots.acquire(timeout=0)
    for number in range(3):
        threads.append(Thread(target=take, args=[number]))
        threads[-1].start()
        while len(slots._waiting) <= number:
            threads[-1].join(0.001)
    slots.release()
    take("holder")
    assert served == [0, 1, 2, "holder"]


def test_a_waiter_that_gives_up_takes_no_slot_with_it():
    slots = Slots(2)
    assert [slots.acquire(timeout=0.001) for _ in range(3)] == [True, True, False]
    slots.release()
    assert [slots.acquire(timeout=0.001) for _ in range(2)] == [True, False]
