"""Each edit of a linked document is reported once, whatever crashes in whichever step of its round."""

from pagewatch.crawl.documents import rounds
from pagewatch.domain.document import Document
from pagewatch.domain.rows import Job
from tests.support.office_files import docx
from tests.support.simulation import HOOKS, simulate
from tests.support.site_simulation import SIZE, START, SiteSimulation


class DocumentSimulation(SiteSimulation):
    def _create_jobs(self):
        self.revisions, self.told = {f"p{n}.docx": 0 for n in range(SIZE)}, {}
        self.first_pages, self.removed = set(self.revisions), set()
        self._show()
        settings = {"documents": True, "interval_seconds": 60, "notification": HOOKS[0], "rules_off": ["per-request"]}
        self.hooked = self.inline = self._ask("create", url=START, **settings).job.id
        while not self.world.engine.state.get(Job, self.hooked).progress.rounds:
            self.world.scheduled_check(self.hooked)

    def _show(self):
        links = "".join(f"<a href={name}>{name}</a> " for name in self.revisions)
        self.world.web.pages = {START: f"<h1>Manual</h1><p>{links}"} | {
            START + name: Document(
                START + name, docx(f"<w:p><w:r><w:t>Revision {name[:2]}r{revision}x.</w:t></w:r></w:p>")
            )
            for name, revision in self.revisions.items()
        }

    def _publish(self, outage=False):
        self.revisions[self.random.choice(sorted(self.revisions))] += 1
        self._show()
        if outage:
            self.world.web.pages = {}


def test_no_change_of_a_document_is_lost_repeated_or_invented(tmp_path, monkeypatch):
    monkeypatch.setattr(rounds, "_BATCH", 2)
    assert simulate(range(6), tmp_path, kind=DocumentSimulation)["modified"] > 0
