"""The pytest session in which xdist schedules the properties: this module is its controller and its plugin.

It reads no configuration, conftest or plugin of the user's.
"""

import gc
import json
import os
from pathlib import Path
from typing import Any

import pytest

from besovcheck.collector import collect_less_often
from besovcheck.running.processes import Parent
from besovcheck_reference.errors import InputError

_PLUGIN = "besovcheck.running.xdist_session"
_ARGUMENTS = (
    f"--config-file={os.devnull}",
    "--noconftest",
    "--disable-plugin-autoload",
    "--assert=plain",
    "--capture=no",
    "--dist=load",
    "--maxschedchunk=1",
    *("-p", "no:cacheprovider", "-p", "no:tmpdir", "-p", "no:faulthandler", "-p", "xdist.plugin", "-p", _PLUGIN),
)


class _Controller:
    def __init__(self, parent: Parent, order: dict[str, Any]) -> None:
        self._parent, self._order = parent, order

    def pytest_xdist_setupnodes(self, config: pytest.Config) -> None:
        # xdist would copy pytest into each host's folder, but a host with besovcheck has it installed.
        session: Any = config.pluginmanager.getplugin("dsession")
        session.nodemanager.roots.clear()

    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput["besovcheck"] = json.dumps(self._order)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.when == "call":
            for kind, content in report.user_properties:
                self._parent.send(kind, json.loads(str(content)))

    def pytest_testnodedown(self, node: Any, error: object) -> None:
        if error and not hasattr(node, "workerinfo"):
            self._refuse(f"the gateway {node.gateway.spec} could not start besovcheck", error)

    def pytest_internalerror(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        self._refuse("the workers could not run", f"{excinfo.typename}: {excinfo.value}")

    def _refuse(self, what: str, error: object) -> None:
        self._parent.send("refused", f"{what}: {str(error).strip().splitlines()[-1]}")


class _Worker:
    def __init__(self, order: dict[str, Any]) -> None:
        from besovcheck.running.checker import open_checker
        from besovcheck.running.job import Job

        self.order, self.job = order, Job(**order["job"])
        self.checker = open_checker(self.job)

    def pytest_collection(self, session: pytest.Session) -> bool:
        session.items = [_Check.from_parent(session, name=id, worker=self) for id in self.order["ids"]]
        session.config.hook.pytest_collection_finish(session=session)
        return True

    def pytest_sessionfinish(self) -> None:
        self.checker.close()
        # Python would spend most of a second scanning torch's objects on its way out.
        gc.freeze()

    def require_same_code(self) -> None:
        from besovcheck.running.distribution import fingerprint

        here = fingerprint(self.job)
        for name, mark in self.order["fingerprint"].items():
            if here.get(name) != mark:
                raise InputError(f"a worker has {'a different' if name in here else 'no'} {name} in {Path.cwd()}")


class _Check(pytest.Item):
    def __init__(self, *, worker: _Worker, **placement: Any) -> None:
        super().__init__(**placement)
        self._worker = worker

    def runtest(self) -> None:
        try:
            self._worker.require_same_code()
            if result := self._worker.checker.check(self.name):
                self.user_properties.append(("result", json.dumps(result.as_json())))
        except InputError as error:
            self.user_properties.append(("refused", json.dumps(str(error))))


def pytest_configure(config: pytest.Config) -> None:
    if order := getattr(config, "workerinput", {}).get("besovcheck"):
        os.environ.pop("PYTHONSAFEPATH", None)
        collect_less_often()
        config.pluginmanager.register(_Worker(json.loads(order)))


def main() -> None:
    parent = Parent()
    if request := parent.receive():
        _, order, gateways = request
        arguments = [*_ARGUMENTS, *(f"--tx={gateway}" for gateway in gateways)]
        pytest.main(arguments, plugins=[_Controller(parent, order)])
        parent.send("finished")


if __name__ == "__main__":
    main()
