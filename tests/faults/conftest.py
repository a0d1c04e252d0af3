from tests.agent.conftest import own_ports, script

__all__ = ["own_ports", "script"]
