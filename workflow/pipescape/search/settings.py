"""The config's `optimizers`."""

from pydantic import Field

from pipescape.settings import Settings


class Optimizers(Settings):
    names: list[str] = Field(max_length=0, description="The optimizers to race.")
