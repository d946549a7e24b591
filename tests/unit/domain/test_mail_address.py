import pytest

from pagewatch.domain.job import JobOptions, Target
from pagewatch.domain.spelling import target
from pagewatch.errors import BadRequest


@pytest.mark.parametrize(
    "typed",
    [
        "mailto:legal@example.org",
        "legal@example.org",
        " MAILTO:legal@Example.ORG. ",
        "mailto: legal@example.org;",
        "mailto:legal%40example.org",
        "<legal@example.org>",
        "Legal Team <legal@example.org>",
        '"Team, Legal" <legal@example.org>',
        "legal@example.org <mailto:legal@example.org>",
    ],
)
def test_an_address_is_read_as_people_paste_it(typed):
    assert target(typed) == Target.model_validate(typed).url == "mailto:legal@example.org"


def test_a_domain_in_another_script_is_kept_in_ascii():
    assert Target(url="o'neil+law@bücher.example").mail == "o'neil+law@xn--bcher-kva.example"


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ("mailto:", "not an e-mail address"),
        ("a@example.org, b@example.org", "one e-mail address"),
        ("a@example.org, B <b@example.org>", "one e-mail address"),
        ("mailto:a@example.org?bcc=b@bad.example", "address alone"),
        ("mailto://user:tidemark@example.org", "address alone"),
        ("mailto:a@example.org%0D%0ABcc:x", "needs a domain"),
        ("a%bad.example@example.org", "not an e-mail address"),
        ("a@[127.0.0.1]", "needs a domain"),
        ("jörg@example.org", "ASCII"),
    ],
)
def test_anything_else_is_refused_with_its_cause(typed, words):
    for read in (target, lambda text: JobOptions.from_caller({"notification": text})):
        with pytest.raises(BadRequest, match=words) as refused:
            read(typed)
        assert "tidemark" not in refused.value.message


def test_a_webhook_with_a_login_is_no_address():
    assert Target.model_validate("https://user@hooks.example").mail is None
