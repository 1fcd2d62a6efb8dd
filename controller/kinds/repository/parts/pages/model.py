"""A repository's Pages site as the spec declares it."""

import re
from collections.abc import Iterator
from typing import Annotated, Literal

from controller.api.fields import Text, Value, doc

_DOMAIN = re.compile(r"(?=.{1,253}$)([\w-]{1,63}\.)+[\w-]{1,63}")


class PagesSource(Value, frozen=True, kw_only=True):
    branch: Annotated[Text, doc("The branch. It must exist.")]
    path: Annotated[
        Literal["/", "/docs"] | None, doc("The folder. Omitted: created as `/`, then unmanaged.")
    ] = None


class Pages(Value, frozen=True, kw_only=True):
    enabled: Annotated[
        bool | None,
        doc("Whether there is a site. Omitted: true with `buildType` or `source`, else unmanaged."),
    ] = None
    build_type: Annotated[
        Literal["legacy", "workflow"] | None,
        doc("Built from `source`, or by an Actions workflow. Omitted: `legacy` with `source`."),
    ] = None
    source: Annotated[PagesSource | None, doc("What a `legacy` site is built from.")] = None
    cname: Annotated[str | None, doc("Its own domain. An empty string removes it.")] = None
    https_enforced: Annotated[
        bool | None, doc("Redirect HTTP to HTTPS, once the domain has its certificate.")
    ] = None
    public: Annotated[
        bool | None, doc("Anyone can read it. A private repository's site has to say which.")
    ] = None

    @property
    def exists(self) -> bool | None:
        """Whether there is to be a site. `None` if that is unmanaged."""
        return self.enabled if self.enabled is not None else bool(self.built_by) or None

    @property
    def built_by(self) -> str | None:
        return self.build_type or ("legacy" if self.source else None)

    @property
    def domain(self) -> str | None:
        return self.cname and self.cname.strip().lower().removesuffix(".")

    def problem(self) -> str | None:
        if self.domain and not _DOMAIN.fullmatch(self.domain):
            return "spec.pages.cname: use a domain name alone, such as docs.example.com"
        return None

    def without_effect(self) -> Iterator[str]:
        if self.source and self.build_type == "workflow":
            yield "spec.pages.source: has no effect; a workflow builds the site"
