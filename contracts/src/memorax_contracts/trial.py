"""`Trial`, the argument of every check: one client, its samples and a scratch home."""

import functools
from collections.abc import Iterator

import attrs

from memorax import sdk
from memorax.plugins.adapter import Adapter
from memorax.plugins.discovery import Plugins
from memorax_contracts.breach import Breach
from memorax_contracts.home import Home
from memorax_contracts.replay import Replay
from memorax_contracts.samples import Sample, read_samples

SECOND_SDK = 2
SECOND_SITUATIONS = (
    "plan",
    "decision",
    "sent_back",
    "output_limit",
    "editor_context",
    "rewound",
    "headless",
)
"""A plugin written for the first SDK needs no sample of these."""


@attrs.frozen
class Trial:
    adapter: Adapter
    plugins: Plugins
    home: Home

    @property
    def authority(self) -> sdk.Authority:
        return self.adapter.client.authority

    @property
    def sdk_version(self) -> int:
        return self.adapter.client.sdk_version

    @functools.cached_property
    def declared(self) -> sdk.Samples:
        if not isinstance(samples := self.adapter.samples(), sdk.Samples):
            raise Breach(
                "the plugin offers no samples.",
                'implement memorax_samples: `Samples(folder=Path(__file__).parent / "samples")`.',
            )
        return samples

    @functools.cached_property
    def samples(self) -> list[Sample]:
        return read_samples(self.declared.folder, self.home)

    def is_excused(self, situation: str) -> bool:
        return bool(self.declared.not_applicable.get(situation, "").strip())

    def covering(self, situations: tuple[str, ...]) -> list[Sample]:
        """Give the samples of these situations, each of which needs one or an excuse."""
        covered = {situation for sample in self.samples for situation in sample.expected.covers}
        if self.sdk_version < SECOND_SDK:
            covered.update(SECOND_SITUATIONS)
        if missing := [s for s in situations if s not in covered and not self.is_excused(s)]:
            raise Breach(
                f"no sample covers {', '.join(missing)}.",
                'record such a session and list the situation in its "covers"; if it cannot occur '
                "with this client, give the reason in Samples.not_applicable.",
            )
        return [sample for sample in self.samples if set(sample.expected.covers) & set(situations)]

    def replay(self, sample: Sample, how: str = "", *, late: bool = False) -> Replay:
        replay = Replay(self.adapter, self.home, sample, how)
        replay.run(late=late)
        return replay

    def replays(self) -> Iterator[Replay]:
        """Replay each sample as it is. Its files stay in the home until the next replay."""
        return map(self.replay, self.samples)
