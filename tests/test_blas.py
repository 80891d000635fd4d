from threadpoolctl import threadpool_info, threadpool_limits

from pillow_nncodec.blas import single_threaded_blas


def test_the_last_user_restores_the_threads():
    def threads():
        return [library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"]

    with threadpool_limits(2, "blas"):
        before = threads()
        first, second = single_threaded_blas(), single_threaded_blas()
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        during = threads()
        second.__exit__(None, None, None)
        assert threads() == before
    assert min(during, default=1) == 1
