"""A versioned worker on the queues it is given. One that ends in `!` lacks the gate's workflow."""

import asyncio
import os
import sys

from temporalio import workflow
from temporalio.client import Client
from temporalio.common import VersioningBehavior, WorkerDeploymentVersion
from temporalio.worker import UnsandboxedWorkflowRunner, Worker, WorkerDeploymentConfig


@workflow.defn
class Gate:
    @workflow.run
    async def run(self) -> None:
        pass


@workflow.defn
class Invoice:
    @workflow.run
    async def run(self) -> None:
        pass


async def main() -> None:
    client = await Client.connect(os.environ["TEMPORAL_ADDRESS"])
    version = WorkerDeploymentVersion(
        os.environ["TEMPORAL_DEPLOYMENT_NAME"], os.environ["TEMPORAL_WORKER_BUILD_ID"]
    )
    config = WorkerDeploymentConfig(
        version, use_worker_versioning=True, default_versioning_behavior=VersioningBehavior.PINNED
    )
    workers = [
        Worker(
            client,
            task_queue=queue.removesuffix("!"),
            workflows=[Invoice] if queue.endswith("!") else [Gate, Invoice],
            workflow_runner=UnsandboxedWorkflowRunner(),
            deployment_config=config,
        )
        for queue in sys.argv[1:]
    ]
    await asyncio.gather(*(worker.run() for worker in workers))


if __name__ == "__main__":
    asyncio.run(main())
