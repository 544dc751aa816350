"""nginx's cache in front of the guard. `neighbours.rs` names the program in SNIFFGATE."""

import os
import unittest
from collections import Counter
from contextlib import ExitStack

from tests.cases.defaults import SIGNED, VAGUE, XSLT, Guard, destination
from tools import runner
from tools.nginx import nginx
from tools.origin import Origin
from tools.samples import sample

CACHED = "Cache-Control: public, max-age=3600"


class BehindACache(unittest.TestCase):
    def setUp(self) -> None:
        servers = self.enterContext(ExitStack())
        origin = servers.enter_context(Origin())
        command = os.environ["SNIFFGATE"] + " serve --listen {listen} --upstream {upstream}"
        guard = servers.enter_context(runner.start_proxy(command, origin.address))
        location = f"location / {{ proxy_pass http://{guard.address}; proxy_cache files; }}"
        self.cache = Guard(origin, servers.enter_context(nginx(location)))

    def test_a_picture_and_a_video_are_stored_once_for_all_clients(self) -> None:
        for file, served in (("red.png", "image/png"), ("red.mp4", "video/mp4")):
            path = self.cache.store(VAGUE, sample(file), CACHED)
            clients = [destination(name) for name in ("image", "video", "document", "iframe", "empty")]
            clients += [{}, {"User-Agent": "another"}, {"Authorization": "Bearer key"}]
            types = Counter(self.cache.ask(path, fields).type for fields in clients)
            self.assertEqual((types, len(self.cache.seen)), ({served: len(clients)}, 1))

    def test_a_cached_file_is_not_handed_out_as_xslt_nor_the_refusal_to_others(self) -> None:
        path = self.cache.store("image/png", XSLT, CACHED, "Vary: Origin")
        statuses = [self.cache.ask(path, destination(name)).status for name in ("image", "xslt", "image")]
        self.assertEqual((statuses, len(self.cache.seen)), ([200, 403, 200], 2))

    def test_the_answer_to_a_forged_signature_reaches_no_one_else(self) -> None:
        path = self.cache.store("text/javascript", b"alert(1)", CACHED)
        types = [self.cache.ask(path, fields).type for fields in (SIGNED, SIGNED, destination("script"))]
        self.assertEqual(types, ["text/javascript", "text/javascript", "text/plain; charset=utf-8"])
        self.assertEqual(len(self.cache.seen), 3)


if __name__ == "__main__":
    unittest.main()
