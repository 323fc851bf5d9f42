"""Key phrases and their relations in Spanish health texts: HML-Opt's second case study."""

from pipescape.tasks.ehealth.task import EHealth

__all__ = ["EHealth"]
