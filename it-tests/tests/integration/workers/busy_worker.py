"""A versioned worker with one slot, which it fills for good, so that it stops polling."""

import asyncio
import os
from datetime import timedelta

from temporalio import activity, workflow
from temporalio.client import Client
from temporalio.common import WorkerDeploymentVersion
from temporalio.runtime import Runtime, TelemetryConfig
from temporalio.worker import UnsandboxedWorkflowRunner, Worker, WorkerDeploymentConfig


@activity.defn
async def linger() -> None:
    await asyncio.Event().wait()


@workflow.defn
class Fill:
    @workflow.run
    async def run(self) -> None:
        await workflow.execute_activity(
            linger, task_queue="slow", start_to_close_timeout=timedelta(hours=1)
        )


async def main() -> None:
    runtime = Runtime(telemetry=TelemetryConfig(), worker_heartbeat_interval=timedelta(seconds=1))
    client = await Client.connect(os.environ["TEMPORAL_ADDRESS"], runtime=runtime)
    version = WorkerDeploymentVersion(
        os.environ["TEMPORAL_DEPLOYMENT_NAME"], os.environ["TEMPORAL_WORKER_BUILD_ID"]
    )
    busy = Worker(
        client,
        task_queue="slow",
        activities=[linger],
        max_concurrent_activities=1,
        deployment_config=WorkerDeploymentConfig(version, use_worker_versioning=True),
    )
    caller = Worker(
        client, task_queue="fill", workflows=[Fill], workflow_runner=UnsandboxedWorkflowRunner()
    )
    await asyncio.gather(busy.run(), caller.run())


if __name__ == "__main__":
    asyncio.run(main())
