"""The first code inside the sandbox. It imports nothing of Lobster's, and then becomes the model's program."""

import os
import site
import socket
import sys

PROGRAM = "/code/main.py"


def hand_over_folders() -> None:
    """With these the server measures the memory, and reads the outputs once the sandbox is gone.

    This fails if the server has died or given up meanwhile, so no program starts unwatched.
    """
    folders = [os.open(path, os.O_RDONLY) for path in ("/outputs", "/proc")]
    with socket.socket(fileno=os.dup(0)) as server:
        socket.send_fds(server, [b"."], folders)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.closerange(3, max(map(int, os.listdir("/proc/self/fd"))) + 1)  # noqa: PTH208


def run_program() -> None:
    program = sys.modules["__main__"] = type(sys)("__main__")
    program.__file__ = sys.argv[0] = PROGRAM
    with open(PROGRAM, "rb") as source:  # noqa: PTH123 - pathlib is slow to import
        text = source.read()
    try:
        exec(compile(text, PROGRAM, "exec"), vars(program))  # noqa: S102
    except Exception as error:
        import traceback

        traceback.print_exception(type(error), error, error.__traceback__ and error.__traceback__.tb_next)
        sys.exit(1)


if __name__ == "__main__":
    site.setquit()
    hand_over_folders()
    with open("/proc/self/oom_score_adj", "w") as score:  # noqa: PTH123
        score.write("1000")  # if the machine runs out of memory, this goes before the server does
    os.nice(10)
    run_program()
