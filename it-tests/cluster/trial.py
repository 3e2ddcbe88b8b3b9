"""Plays builds of a worker, good and bad, and the load on them. One process can play many.

Each argument is a part as JSON, or a folder. Each *.json in a folder is a part that plays for as
long as the file is there. A part is {"build": {...}} or {"load": {...}}, with the fields of that class.

TEMPORAL_ADDRESS names the server. HEARTBEAT_SECONDS replaces the SDK's interval.
"""

import asyncio
import itertools
import json
import logging
import os
import random
import sys
import time
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import timedelta
from enum import StrEnum
from pathlib import Path

from temporalio import activity, workflow
from temporalio.client import Client
from temporalio.common import VersioningBehavior, WorkerDeploymentVersion
from temporalio.exceptions import ApplicationError
from temporalio.runtime import LoggingConfig, Runtime, TelemetryConfig
from temporalio.service import RPCError
from temporalio.worker import (
    PollerBehaviorSimpleMaximum,
    UnsandboxedWorkflowRunner,
    Worker,
    WorkerDeploymentConfig,
)


class Fault(StrEnum):
    NONE = "none"
    WORKFLOW = "workflow"
    """The workflow fails."""
    FIRST_TASK = "first-task"
    """Its first task keeps failing."""
    LATER_TASK = "later-task"
    """A later task of a pinned workflow keeps failing."""
    ARRIVAL = "arrival"
    """An auto-upgrade workflow that began on another build keeps failing its task."""
    ACTIVITY = "activity"
    """Its activity keeps failing."""


def complaint(fault: Fault) -> str:
    return f"unknown field 'coupon' ({fault})"


FAULTS: dict[tuple[str, str], Fault] = {}
"""The fault of each build, by its task queue and build ID."""

GATE_RUNS: defaultdict[str, set[str]] = defaultdict(set)
"""The workflow IDs of the gates that have run, by task queue."""

NUMBERS = itertools.count(1)


def present_build() -> str:
    version = workflow.info().get_current_deployment_version()
    return version.build_id if version else ""


def present_fault() -> Fault:
    return FAULTS.get((workflow.info().task_queue, present_build()), Fault.NONE)


@activity.defn
async def charge(fails: bool) -> None:
    if fails:
        raise RuntimeError(complaint(Fault.ACTIVITY))


@workflow.defn(versioning_behavior=VersioningBehavior.PINNED)
class Order:
    """Plays its build's fault, and the one that it is given."""

    @workflow.run
    async def run(self, given: Fault) -> None:
        faults = {given, present_fault()}
        if Fault.WORKFLOW in faults:
            raise ApplicationError(complaint(Fault.WORKFLOW), non_retryable=True)
        if Fault.FIRST_TASK in faults:
            raise RuntimeError(complaint(Fault.FIRST_TASK))
        await workflow.execute_activity(
            charge, Fault.ACTIVITY in faults, start_to_close_timeout=timedelta(minutes=1)
        )
        if Fault.LATER_TASK in faults:
            raise RuntimeError(complaint(Fault.LATER_TASK))


@workflow.defn(versioning_behavior=VersioningBehavior.AUTO_UPGRADE)
class Subscription:
    """Lives long enough for a ramp to move it."""

    @workflow.run
    async def run(self, _given: Fault) -> None:
        began_on = present_build()
        await workflow.sleep(25)
        if present_fault() == Fault.ARRIVAL and present_build() != began_on:
            raise RuntimeError(complaint(Fault.ARRIVAL))


@workflow.defn(versioning_behavior=VersioningBehavior.PINNED)
class FlakyGate:
    """Fails this many runs on its task queue, and then completes."""

    @workflow.run
    async def run(self, failures: int) -> None:
        runs = GATE_RUNS[workflow.info().task_queue]
        runs.add(workflow.info().workflow_id)
        if len(runs) <= failures:
            raise ApplicationError(f"run {len(runs)} is unlucky", non_retryable=True)


@workflow.defn(versioning_behavior=VersioningBehavior.PINNED)
class PatientGate:
    """Completes when it gets the signal `approve`."""

    is_approved = False

    @workflow.run
    async def run(self, _input: object = None) -> None:
        await workflow.wait_condition(lambda: self.is_approved)

    @workflow.signal
    def approve(self) -> None:
        self.is_approved = True


@dataclass
class Build:
    """In a pod, the operator's variables name the deployment and the build."""

    queue: str
    fault: str = Fault.NONE
    deployment: str = os.environ.get("TEMPORAL_DEPLOYMENT_NAME", "")
    build_id: str = os.environ.get("TEMPORAL_WORKER_BUILD_ID", "")

    async def play(self, client: Client) -> None:
        FAULTS[self.queue, self.build_id] = Fault(self.fault)
        version = WorkerDeploymentVersion(self.deployment, self.build_id)
        await Worker(
            client,
            task_queue=self.queue,
            workflows=[Order, Subscription, FlakyGate, PatientGate],
            activities=[charge],
            identity=f"{self.queue}-{self.build_id}",
            deployment_config=WorkerDeploymentConfig(version, use_worker_versioning=True),
            workflow_runner=UnsandboxedWorkflowRunner(),
            workflow_task_poller_behavior=PollerBehaviorSimpleMaximum(4),
            activity_task_poller_behavior=PollerBehaviorSimpleMaximum(2),
            # A busy machine would otherwise be taken for a workflow that is in a deadlock.
            debug_mode=True,
        ).run()


@dataclass
class Load:
    """Starts workflows at a steady rate, and prints the ID of each."""

    queue: str
    per_second: float
    workflow_type: str = "Order"
    faults: list[str] = field(default_factory=lambda: [Fault.NONE])
    """Each workflow draws one of these, and plays it on whichever build it runs."""

    async def play(self, client: Client) -> None:
        draws, due = random.Random(self.queue), time.monotonic()
        async with asyncio.TaskGroup() as starts:
            while True:
                starts.create_task(self.start(client, Fault(draws.choice(self.faults))))
                due += 1 / self.per_second
                await asyncio.sleep(due - time.monotonic())

    async def start(self, client: Client, fault: Fault) -> None:
        name = f"{self.queue}-{next(NUMBERS)}"
        try:
            await client.start_workflow(self.workflow_type, fault, id=name, task_queue=self.queue)
            print(f"started {name}", flush=True)
        except RPCError as error:
            print(f"could not start {name}: {error}", flush=True)


async def play(client: Client, text: str) -> None:
    match json.loads(text):
        case {"build": fields}:
            await Build(**fields).play(client)
        case {"load": fields}:
            await Load(**fields).play(client)
        case _:
            raise ValueError(f"this part is neither a build nor a load: {text}")


async def follow(client: Client, folder: Path) -> None:
    playing: dict[Path, asyncio.Task[None]] = {}
    async with asyncio.TaskGroup() as parts:
        while True:
            files = set(folder.glob("*.json"))
            for gone in playing.keys() - files:
                playing.pop(gone).cancel()
            for new in files - playing.keys():
                playing[new] = parts.create_task(play(client, new.read_text()))
            await asyncio.sleep(0.1)


async def main(arguments: list[str]) -> None:
    # The faults would fill the output with stack traces.
    logging.getLogger("temporalio").setLevel(logging.ERROR)
    telemetry = TelemetryConfig(logging=LoggingConfig("error"))
    if seconds := os.environ.get("HEARTBEAT_SECONDS"):
        interval = timedelta(seconds=float(seconds))
        runtime = Runtime(telemetry=telemetry, worker_heartbeat_interval=interval)
    else:
        runtime = Runtime(telemetry=telemetry)
    client = await Client.connect(os.environ["TEMPORAL_ADDRESS"], runtime=runtime)
    async with asyncio.TaskGroup() as parts:
        for text in arguments:
            is_part = text.startswith("{")
            parts.create_task(play(client, text) if is_part else follow(client, Path(text)))


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1:]))
