import os
import subprocess
import sys

PROGRAM = """
from threadpoolctl import threadpool_info
from verify.floats import reproducible_floats

with reproducible_floats():
    pass
import scipy.linalg
with reproducible_floats():
    assert {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"} == {1}
"""


def test_a_blas_that_is_loaded_later_gets_one_thread_too():
    subprocess.run([sys.executable, "-c", PROGRAM], env=os.environ | {"OPENBLAS_NUM_THREADS": "2"}, check=True)
