"""The thread pools of the numerical libraries. Finding them is slow, so it is done once."""

from functools import cache

from threadpoolctl import ThreadpoolController

thread_pools = cache(ThreadpoolController)
