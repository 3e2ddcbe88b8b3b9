"""One pod of a worker that is scaled, or with no deployment's name, an unversioned caller of such workers.

TASK_QUEUE names its queue, and SLOTS the activities that it runs at once. HEARTBEAT_SECONDS replaces
the SDK's interval. POD_NAME becomes its host name, for a process that runs in no real pod.
"""

import os
import socket

# Heartbeats name a pod by its host name. Only a process with one thread may take a name of its own.
if pod_name := os.environ.get("POD_NAME"):
    try:
        os.unshare(os.CLONE_NEWUTS)
    except PermissionError:
        os.unshare(os.CLONE_NEWUSER | os.CLONE_NEWUTS)
    socket.sethostname(pod_name)

import asyncio
from datetime import timedelta

import nexusrpc.handler
from temporalio import activity, workflow
from temporalio.client import Client
from temporalio.common import VersioningBehavior, WorkerDeploymentVersion
from temporalio.runtime import Runtime, TelemetryConfig
from temporalio.worker import UnsandboxedWorkflowRunner, Worker, WorkerDeploymentConfig

BUILD_ID = os.environ.get("TEMPORAL_WORKER_BUILD_ID", "")


@activity.defn
async def work(seconds: int) -> int:
    """Returns how many of its attempts were cut off."""
    await asyncio.sleep(seconds)
    return activity.info().attempt - 1


@nexusrpc.handler.service_handler
class Builds:
    @nexusrpc.handler.sync_operation
    async def name(self, _context: nexusrpc.handler.StartOperationContext, _input: str) -> str:
        return BUILD_ID


@workflow.defn(versioning_behavior=VersioningBehavior.PINNED)
class Sleep:
    """Returns its build after this many seconds, or at the signal `wake`."""

    is_woken = False

    @workflow.run
    async def run(self, seconds: int) -> str:
        if seconds:
            try:
                await workflow.wait_condition(lambda: self.is_woken, timeout=seconds)
            except TimeoutError:
                pass
        return BUILD_ID

    @workflow.signal
    def wake(self) -> None:
        self.is_woken = True

    @workflow.query
    def build(self) -> str:
        return BUILD_ID


@workflow.defn
class Activities:
    """Sends a queue so many activities at once, and returns how many attempts were cut off."""

    @workflow.run
    async def run(self, queue: str, count: int, seconds: int) -> int:
        timeout = timedelta(seconds=seconds + 15)
        calls = [
            workflow.execute_activity(work, seconds, task_queue=queue, start_to_close_timeout=timeout)
            for _ in range(count)
        ]
        return sum(await asyncio.gather(*calls))


@workflow.defn
class NexusCall:
    @workflow.run
    async def run(self, endpoint: str) -> str:
        client = workflow.create_nexus_client(service="Builds", endpoint=endpoint)
        return await client.execute_operation("name", "", output_type=str)


async def main() -> None:
    interval = timedelta(seconds=float(os.environ.get("HEARTBEAT_SECONDS", "60")))
    runtime = Runtime(telemetry=TelemetryConfig(), worker_heartbeat_interval=interval)
    client = await Client.connect(os.environ["TEMPORAL_ADDRESS"], runtime=runtime)
    if deployment := os.environ.get("TEMPORAL_DEPLOYMENT_NAME"):
        version = WorkerDeploymentVersion(deployment, BUILD_ID)
        role = {
            "workflows": [Sleep, Activities],
            "activities": [work],
            "nexus_service_handlers": [Builds()],
            "max_concurrent_activities": int(os.environ.get("SLOTS", "5")),
            "deployment_config": WorkerDeploymentConfig(version, True, VersioningBehavior.PINNED),
        }
    else:
        role = {"workflows": [Activities, NexusCall]}
    await Worker(
        client,
        task_queue=os.environ["TASK_QUEUE"],
        workflow_runner=UnsandboxedWorkflowRunner(),
        # A busy machine would otherwise be taken for a workflow that is in a deadlock.
        debug_mode=True,
        **role,
    ).run()


if __name__ == "__main__":
    asyncio.run(main())
