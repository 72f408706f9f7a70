"""Asking GitHub what a brief's versions and doubts need."""

from claimflow.flags.facts import Facts, Lookups
from claimflow.settings import Settings
from claimflow.sources import Sources
from claimflow.sources.github import GitHub


def fetch_repositories(lookups: Lookups, sources: Sources, settings: Settings) -> Facts:
    github = GitHub(sources.http)
    return Facts(
        histories={name: github.history(name) for name in lookups.histories},
        repositories={name: github.repository(name) for name in lookups.repositories},
        searches={words: github.search(words) for words in lookups.searches},
    )
