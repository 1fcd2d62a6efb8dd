"""Two questions that the API server answers for any client, with no role of its own."""

import msgspec

from controller.kube.client import KubeClient
from controller.kube.errors import Forbidden, KubeError, NotFound, decode_response
from controller.kube.objects import Resource

SELF_REVIEWS = Resource(
    "authentication.k8s.io", "v1", "selfsubjectreviews", "SelfSubjectReview", False
)


class _Served(msgspec.Struct):
    name: str


class _ResourceList(msgspec.Struct):
    resources: list[_Served]


class _User(msgspec.Struct):
    username: str


class _Identity(msgspec.Struct, rename="camel"):
    user_info: _User


class _SelfReview(msgspec.Struct):
    status: _Identity


async def may_be_served(client: KubeClient, resource: Resource) -> bool:
    """False only if the API server lists the resources of the group, and this one is missing."""
    try:
        served = decode_response(await client.discover(resource), _ResourceList).resources
    except (Forbidden, NotFound):
        return True
    return any(each.name == resource.plural for each in served)


async def own_username(client: KubeClient) -> str:
    """The name that RBAC knows this client by, or an empty string if that cannot be learnt."""
    body = {"apiVersion": SELF_REVIEWS.api_version, "kind": SELF_REVIEWS.kind}
    try:
        review = decode_response(await client.create(SELF_REVIEWS, "", body), _SelfReview)
    except KubeError:
        return ""
    return review.status.user_info.username
