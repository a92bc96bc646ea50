from labsys.settings import *  # noqa: F403
