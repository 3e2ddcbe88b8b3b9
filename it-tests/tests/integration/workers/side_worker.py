"""A worker that a test runs itself: on the queues it is given, and versioned only with a build ID."""

import asyncio
import os
import sys

from temporalio import workflow
from temporalio.client import Client
from temporalio.common import VersioningBehavior, WorkerDeploymentVersion
from temporalio.exceptions import ApplicationError
from temporalio.worker import UnsandboxedWorkflowRunner, Worker, WorkerDeploymentConfig


@workflow.defn
class CarelessGate:
    """Hands its input to a second run, which fails and repeats it in the error."""

    @workflow.run
    async def run(self, settings: dict[str, str]) -> None:
        if workflow.info().continued_run_id is None:
            workflow.continue_as_new(settings)
        raise ApplicationError(f"token {settings['token']} has expired", non_retryable=True)


async def main() -> None:
    client = await Client.connect(os.environ["TEMPORAL_ADDRESS"])
    config = None
    if build_id := os.environ["TEMPORAL_WORKER_BUILD_ID"]:
        config = WorkerDeploymentConfig(
            WorkerDeploymentVersion(os.environ["TEMPORAL_DEPLOYMENT_NAME"], build_id),
            use_worker_versioning=True,
            default_versioning_behavior=VersioningBehavior.PINNED,
        )
    workers = [
        Worker(
            client,
            task_queue=queue,
            workflows=[CarelessGate],
            workflow_runner=UnsandboxedWorkflowRunner(),
            deployment_config=config,
        )
        for queue in sys.argv[1:]
    ]
    await asyncio.gather(*(worker.run() for worker in workers))


if __name__ == "__main__":
    asyncio.run(main())
