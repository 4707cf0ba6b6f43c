"""Forked children, and exit while other threads call."""

import pytest

FORKING = """if True:
    import os, sys, numpy, temper
    x = numpy.array([3, 4], "f")
    {before}
    if os.fork() == 0:
        try:
            print({in_child})
        except temper.Error as error:
            print(error)
        sys.exit()
    assert os.wait()[1] == 0
    assert temper.nrm2(x) == 5
"""


@pytest.mark.parametrize("before", ["temper.devices()", "temper.nrm2(x)"])
@pytest.mark.parametrize("in_child", ["temper.devices()", "temper.nrm2(x)"])
def test_a_forked_child_gets_an_error_and_does_not_hang(run_python, before, in_child):
    printed = run_python(FORKING.format(before=before, in_child=in_child))
    assert "was forked" in printed
    assert "'spawn'" in printed


def test_a_child_forked_before_any_use_works(run_python):
    assert run_python(FORKING.format(before="", in_child="temper.nrm2(x)")) == "5.0\n"


def test_a_forked_child_may_use_an_open_database(run_python):
    before = "d, task = temper.Database(), temper.Task('blur')"
    in_child = "d.store(task, temper.Config({'n': 2}), 1) or d.look_up(task)[0].config.parameters"
    assert run_python(FORKING.format(before=before, in_child=in_child)) == "{'n': 2}\n"


# The module's globals go only after Python has begun to end daemon threads, so `lingerer` lets the
# thread ask for the GIL at the worst time.
EXITING = """if True:
    import sys, threading, time, types, numpy, temper
    a = numpy.ones((8, 8), "f")
    {setup}

    class Lingerer:
        def __del__(self, sleep=time.sleep):
            sleep(0.2)

    sys.modules["lingering"] = types.ModuleType("lingering")
    sys.modules["lingering"].lingerer = Lingerer()
    has_called = threading.Event()

    def call_for_ever():
        while True:
            {call}
            has_called.set()

    threading.Thread(target=call_for_ever, daemon=True).start()
    print(has_called.wait(100))
"""


@pytest.mark.parametrize(
    ("setup", "call"),
    [
        ("", "temper.matmul(a, a)"),
        ("", "temper.nrm2(a[0])"),
        ("", "temper.devices()"),
        ("d = temper.Database()", "d.look_up(temper.Task('blur'))"),
        (
            "class Slow: __float__ = lambda self: time.sleep(0.01) or 1.0",
            "temper.scal(Slow(), a[0])",
        ),
    ],
    ids=["matmul", "routine", "devices", "database", "python_code_within_the_call"],
)
def test_python_exits_while_a_daemon_thread_calls(run_python, setup, call):
    assert run_python(EXITING.format(setup=setup, call=call)) == "True\n"


@pytest.mark.parametrize(
    ("module", "setup"),
    [
        ("torch", "import torch; a = torch.ones(8, 8)"),
        (
            "pyopencl",
            "import pyopencl as cl, pyopencl.array; "
            "a = cl.array.to_device(cl.CommandQueue(cl.create_some_context(False)), a)",
        ),
    ],
    ids=["torch", "pyopencl"],
)
def test_python_exits_while_a_daemon_thread_calls_on_another_librarys_arrays(
    run_python, module, setup
):
    pytest.importorskip(module)
    # No array is freed outside the call, where PyTorch itself would abort.
    program = EXITING.format(setup=f"{setup}; c = a + a", call="temper.matmul(a, a, c)")
    assert run_python(program) == "True\n"


def test_an_exit_handler_may_call_and_wait_for_a_daemon_threads_call(run_python):
    program = """if True:
        import atexit, threading
        is_exiting = threading.Event()
        thread = threading.Thread(
            target=lambda: is_exiting.wait() and print(temper.nrm2(x)), daemon=True
        )

        @atexit.register  # Before Temper's own handler, so it runs after it.
        def finish():
            is_exiting.set()
            thread.join()
            print(temper.nrm2(x))

        import numpy, temper
        x = numpy.array([3, 4], "f")
        thread.start()
    """
    assert run_python(program) == "5.0\n5.0\n"
