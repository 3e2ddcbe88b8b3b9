"""Prints what a Temporal Service holds as JSON, and puts that into an empty one.

    temporal_state.py dump ADDRESS null
    temporal_state.py load-objects ADDRESS STATE    namespaces, attributes, endpoints, schedules
    temporal_state.py load-workers ADDRESS STATE    routing and workflows, once the workers poll

A load prints the ID that the server gave in place of each ID in STATE. Times are left out, as no
call can set them.
"""

import asyncio
import json
import sys
import uuid

from google.protobuf.json_format import MessageToDict, ParseDict
from temporalio.api import operatorservice, workflowservice
from temporalio.client import Client
from temporalio.service import RPCError


class Service:
    def __init__(self, client):
        self.services = [
            (client.workflow_service, workflowservice.v1),
            (client.operator_service, operatorservice.v1),
        ]

    async def call(self, method, **fields):
        request = method.title().replace("_", "") + "Request"
        service, messages = next(pair for pair in self.services if hasattr(pair[1], request))
        message = ParseDict(fields, getattr(messages, request)())
        return MessageToDict(await getattr(service, method)(message))

    async def until(self, holds, method, **fields):
        """Repeats a call, since a new namespace or version takes a moment to be known everywhere."""
        for _ in range(400):
            try:
                last = await self.call(method, **fields)
                if holds(last):
                    return last
            except RPCError as error:
                last = error
            await asyncio.sleep(0.25)
        raise TimeoutError(f"{method} {fields}: {last}")

    async def insist(self, method, **fields):
        return await self.until(lambda _: True, method, **fields)


def pick(message, *names):
    return {name: message[name] for name in names if name in message}


async def dump(service, _):
    state = {"namespaces": [], "schedules": [], "workerDeployments": [], "workflows": []}
    state["clusterId"] = (await service.call("get_cluster_info"))["clusterId"]
    endpoints = (await service.call("list_nexus_endpoints")).get("endpoints", [])
    state["endpoints"] = sorted((pick(one, "id", "spec") for one in endpoints), key=lambda one: one["spec"]["name"])
    namespaces = (await service.call("list_namespaces"))["namespaces"]
    for found in sorted(namespaces, key=lambda one: one["namespaceInfo"]["name"]):
        name = found["namespaceInfo"]["name"]
        if name == "temporal-system":
            continue
        attributes = await service.insist("list_search_attributes", namespace=name)
        state["namespaces"].append({
            **pick(found["namespaceInfo"], "name", "id", "description", "ownerEmail", "data"),
            "retention": found["config"]["workflowExecutionRetentionTtl"],
            "attributes": attributes.get("customAttributes", {}),
        })
        state["schedules"] += await dump_schedules(service, name)
        state["workerDeployments"] += await dump_worker_deployments(service, name)
        state["workflows"] += await dump_workflows(service, name)
    return state


async def dump_schedules(service, namespace):
    listed = (await service.insist("list_schedules", namespace=namespace)).get("schedules", [])
    schedules = []
    for schedule_id in sorted(one["scheduleId"] for one in listed):
        at = {"namespace": namespace, "scheduleId": schedule_id}
        schedules.append(at | pick(await service.insist("describe_schedule", **at), "schedule", "memo"))
    return schedules


async def dump_worker_deployments(service, namespace):
    listed = (await service.insist("list_worker_deployments", namespace=namespace)).get("workerDeployments", [])
    deployments = []
    for name in sorted(one["name"] for one in listed):
        found = await service.insist("describe_worker_deployment", namespace=namespace, deploymentName=name)
        info = found["workerDeploymentInfo"]
        routing, versions = info["routingConfig"], {}
        for summary in info["versionSummaries"]:
            version = summary["deploymentVersion"]
            described = await service.insist("describe_worker_deployment_version", namespace=namespace, deploymentVersion=version)
            metadata = described["workerDeploymentVersionInfo"].get("metadata", {}).get("entries", {})
            versions[version["buildId"]] = {"status": summary["status"], "metadata": metadata}
        ramping = routing.get("rampingDeploymentVersion")
        deployments.append({
            "namespace": namespace,
            "name": name,
            **pick(info, "managerIdentity", "lastModifierIdentity"),
            "conflictToken": found["conflictToken"],
            "versions": versions,
            "current": routing["currentDeploymentVersion"]["buildId"],
            "ramp": ramping and {"buildId": ramping["buildId"], "percentage": routing["rampingVersionPercentage"]},
        })
    return deployments


async def dump_workflows(service, namespace):
    listed = (await service.insist("list_workflow_executions", namespace=namespace)).get("executions", [])
    workflows = []
    for execution in sorted((one["execution"] for one in listed), key=lambda one: one["workflowId"]):
        at = {"namespace": namespace, "execution": execution}
        info = (await service.call("describe_workflow_execution", **at))["workflowExecutionInfo"]
        first = (await service.call("get_workflow_execution_history", **at))["history"]["events"][0]
        workflows.append({
            "namespace": namespace,
            **execution,
            "status": info["status"],
            "version": info["versioningInfo"]["deploymentVersion"],
            "start": pick(first["workflowExecutionStartedEventAttributes"], "workflowType", "taskQueue", "input", "versioningOverride"),
        })
    return workflows


async def load_objects(service, state):
    ids = {state["clusterId"]: (await service.call("get_cluster_info"))["clusterId"]}
    for namespace in state["namespaces"]:
        name = namespace["name"]
        if name != "default":
            fields = pick(namespace, "description", "ownerEmail", "data")
            await service.call("register_namespace", namespace=name, workflowExecutionRetentionPeriod=namespace["retention"], **fields)
        ids[namespace["id"]] = (await service.insist("describe_namespace", namespace=name))["namespaceInfo"]["id"]
        if namespace["attributes"]:
            await service.insist("add_search_attributes", namespace=name, searchAttributes=namespace["attributes"])
    for endpoint in state["endpoints"]:
        ids[endpoint["id"]] = (await service.insist("create_nexus_endpoint", spec=endpoint["spec"]))["endpoint"]["id"]
    for schedule in state["schedules"]:
        await service.insist("create_schedule", requestId=str(uuid.uuid4()), **schedule)
    return ids


async def load_workers(service, state):
    ids = {}
    # A ramp's pause begins when it is loaded, so ramps go last.
    for deployment in sorted(state["workerDeployments"], key=lambda one: bool(one["ramp"])):
        ids |= await load_worker_deployment(service, deployment, state["workflows"])
    return ids


async def load_worker_deployment(service, deployment, workflows):
    namespace, name, versions, ramp = (deployment[field] for field in ("namespace", "name", "versions", "ramp"))
    at = {"namespace": namespace, "deploymentName": name}
    identity = deployment["lastModifierIdentity"]

    def statuses(found):
        summaries = found["workerDeploymentInfo"].get("versionSummaries", [])
        return {one["deploymentVersion"]["buildId"]: one["status"] for one in summaries}

    await service.until(lambda found: statuses(found).keys() == versions.keys(), "describe_worker_deployment", **at)
    await service.insist("set_worker_deployment_manager", **at, identity=identity, managerIdentity=deployment["managerIdentity"])
    ids = {}
    ramping = ramp and ramp["buildId"]
    for build in sorted(versions, key=lambda build: (build == ramping, build == deployment["current"])):
        version = {"deploymentName": name, "buildId": build}
        if build != ramping:
            await service.insist("set_worker_deployment_current_version", **at, identity=identity, buildId=build)
        for workflow in workflows:
            if workflow["version"] == version:
                ids[workflow["runId"]] = await load_workflow(service, workflow)
        await service.insist("update_worker_deployment_version_metadata", namespace=namespace, deploymentVersion=version, identity=identity, upsertEntries=versions[build]["metadata"])
    if ramp:
        await service.insist("set_worker_deployment_ramping_version", **at, identity=identity, **ramp)
    wanted = {build: version["status"] for build, version in versions.items()}
    found = await service.until(lambda found: statuses(found) == wanted, "describe_worker_deployment", **at)
    return ids | {deployment["conflictToken"]: found["conflictToken"]}


async def load_workflow(service, workflow):
    """Starts it, and waits until its worker has brought it as far as it was."""
    at, version = pick(workflow, "namespace"), workflow["version"]
    start = at | pick(workflow, "workflowId") | workflow["start"]
    if "versioningOverride" not in start:
        # It is pinned to the version that is current for its task queue.
        await service.until(
            lambda found: found.get("versioningInfo", {}).get("currentDeploymentVersion") == version,
            "describe_task_queue", **at, taskQueue=start["taskQueue"], taskQueueType="TASK_QUEUE_TYPE_WORKFLOW",
        )
    run_id = (await service.insist("start_workflow_execution", requestId=str(uuid.uuid4()), **start))["runId"]
    query = f"RunId='{run_id}' AND TemporalWorkerDeploymentVersion='{version['deploymentName']}:{version['buildId']}'"
    await service.until(
        lambda found: [one["status"] for one in found.get("executions", [])] == [workflow["status"]],
        "list_workflow_executions", **at, query=query,
    )
    return run_id


async def main(verb, address, state):
    verbs = {"dump": dump, "load-objects": load_objects, "load-workers": load_workers}
    service = Service(await Client.connect(address))
    print(json.dumps(await verbs[verb](service, json.loads(state))))


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
