"""Runs one build, and starts on it a workflow for each way to end or to stick."""

import asyncio
import os
from datetime import timedelta

from temporalio import activity, workflow
from temporalio.client import Client
from temporalio.common import PinnedVersioningOverride, VersioningBehavior, WorkerDeploymentVersion
from temporalio.exceptions import ApplicationError
from temporalio.service import RPCError
from temporalio.worker import UnsandboxedWorkflowRunner, Worker, WorkerDeploymentConfig

QUEUE = "orders"


@activity.defn
async def charge() -> None:
    raise ApplicationError("this build is broken")


@workflow.defn
class Job:
    @workflow.run
    async def run(self, fate: str) -> None:
        if fate == "fails":
            raise ApplicationError("this build is broken", non_retryable=True)
        if fate == "sticks":
            raise RuntimeError("this build is broken")
        if fate == "retries":
            await workflow.execute_activity(charge, start_to_close_timeout=timedelta(seconds=5))


async def main() -> None:
    client = await Client.connect(os.environ["TEMPORAL_ADDRESS"])
    version = WorkerDeploymentVersion(
        os.environ["TEMPORAL_DEPLOYMENT_NAME"], os.environ["TEMPORAL_WORKER_BUILD_ID"]
    )
    config = WorkerDeploymentConfig(
        version, use_worker_versioning=True, default_versioning_behavior=VersioningBehavior.PINNED
    )

    async def start(workflow_id: str, fate: str) -> None:
        # Temporal refuses the override until the task queue knows of the version.
        while True:
            try:
                await client.start_workflow(
                    Job.run,
                    fate,
                    id=workflow_id,
                    task_queue=QUEUE,
                    task_timeout=timedelta(seconds=1),
                    versioning_override=PinnedVersioningOverride(version),
                )
                return
            except RPCError:
                await asyncio.sleep(0.2)

    async with Worker(
        client,
        task_queue=QUEUE,
        workflows=[Job],
        activities=[charge],
        workflow_runner=UnsandboxedWorkflowRunner(),
        deployment_config=config,
    ):
        for fate in ["completes", "fails", "sticks", "retries"]:
            await start(fate, fate)
        await start(f"test-{version.deployment_name}:{version.build_id}-{QUEUE}", "fails")
        await asyncio.Future()


if __name__ == "__main__":
    asyncio.run(main())
