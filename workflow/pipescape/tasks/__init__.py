"""Custom tasks that ship with pipescape. They use its public interface alone."""
