"""The supervised process. It runs the user's code, and announces each call before it makes it."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from besovcheck.collector import collect_less_often
from besovcheck.diagnosis.source import recipe
from besovcheck.importing import import_source
from besovcheck.report import plain
from besovcheck.running.job import Job
from besovcheck.running.local import LocalChecker
from besovcheck.running.processes import Parent
from besovcheck.running.program import Program
from besovcheck.subject import Call, Subject
from besovcheck_properties.catalogue import catalogue
from besovcheck_properties.implementation import MisbehaviourError
from besovcheck_properties.property import Case
from besovcheck_reference.errors import InputError


class _Announcing(Subject):
    def __init__(self, parent: Parent, job: Job, functions: object, concurrent: bool = False) -> None:
        super().__init__(functions, concurrent)
        self._parent, self._job = parent, job

    def begin(self, case: Case) -> None:
        super().begin(case)
        self._parent.send("case", plain(case))

    @contextmanager
    def running(self, call: Call) -> Iterator[None]:
        self._parent.take_output()
        self._parent.send("call", call.function, str(call), recipe(self._job, call, self))
        try:
            yield
        except KeyboardInterrupt:
            # The terminal's Ctrl-C does not reach this process.
            raise MisbehaviourError(f"{call} raised KeyboardInterrupt") from None
        finally:
            self._parent.send("returned")
            if printed := self._parent.take_output():
                self.notes.setdefault("output", f"{call} printed {printed.splitlines()[0][:60]!r}")


def _serve(parent: Parent, job: Job) -> None:
    # Our own imports come first, before a file in the user's folder can take a module's name.
    catalogue()
    sys.dont_write_bytecode = True
    sys.path += [folder for folder in job.search_path if folder not in sys.path]
    parent.send("importing")
    functions = Program(job.program, job.folder) if job.program else import_source(job.name, job.folder)
    checker = LocalChecker(job, functions, partial(_Announcing, parent, job))
    parent.send("offer", vars(checker.offer()))
    while request := parent.receive():
        result = checker.examine(request[1])
        # Sent twice, because a diagnosis calls the function in ways that it may not survive.
        parent.send("result", result and result.as_json())
        parent.send("diagnosed", result and checker.diagnosed(result).as_json())


def main() -> None:
    collect_less_often()
    parent = Parent()
    try:
        if request := parent.receive():
            _serve(parent, Job(**request[1]))
    except InputError as error:
        parent.send("refused", str(error))


if __name__ == "__main__":
    main()
