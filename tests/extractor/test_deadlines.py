import asyncio

from extractor.deadlines import Deadlines


def test_a_hung_request_times_out_while_later_ones_are_answered():
    deadlines = Deadlines(0.3)

    async def request(seconds):
        async with deadlines.one():
            await asyncio.sleep(seconds)

    async def main():
        hung = asyncio.create_task(request(60))
        await asyncio.sleep(0)
        for _ in range(10):
            await asyncio.gather(request(0.05), return_exceptions=True)
        assert isinstance(hung.exception(), TimeoutError)

    asyncio.run(main())
