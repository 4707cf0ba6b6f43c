"""Lets Python exit while daemon threads are in Temper's calls."""

import atexit

from . import _native


class _AfterExitHandlers:
    """Acts when Python drops its exit handlers: after the last, and before it ends daemon threads.

    Any sooner, and a handler that waits for a thread's call would wait for ever.
    """

    is_exiting = False

    def __call__(self) -> None:
        self.is_exiting = True

    def __del__(self) -> None:
        if self.is_exiting:
            _native.block_other_threads()


atexit.register(_AfterExitHandlers())
