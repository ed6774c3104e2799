"""The settings that belong to no one study."""

from pydantic import Field, HttpUrl, PositiveFloat, PositiveInt

from transit_assets.settings.section import Section, TimeZone
from transit_assets.settings.sources import Source


class Compute(Section):
    dask: str | None = None
    """A Dask scheduler, such as `"tcp://10.0.0.5:8786"`, to match service days of pings on."""
    memory_gb: PositiveFloat = 1.2
    """What DuckDB may hold in memory before it spills to disk. For pings it gets 40% of this."""


class Schedules(Section):
    retrain: str = "0 3 1 * *"
    """When to run everything, as a cron line in the project's time zone, or `"off"`."""
    score: str = "0 5 * * *"
    """When to load new files and score them, as a cron line, or `"off"`."""


class Monitoring(Section):
    stale_days: PositiveInt = 62
    """Warn when a source's newest row is older than this. Yearly data gets two years more."""


class General(Section):
    timezone: TimeZone
    """The zone of local times in the files and in the report, such as `"America/Sao_Paulo"`."""
    holidays: str | None = None
    """A country, or country-subdivision, such as `"BR-RS"`. It also sets the weekend's days."""
    webhook: HttpUrl | None = None
    """An address that gets a JSON message when a run fails."""
    sources: dict[str, Source] = Field(default_factory=dict)
    compute: Compute = Compute()
    schedules: Schedules = Schedules()
    monitoring: Monitoring = Monitoring()
