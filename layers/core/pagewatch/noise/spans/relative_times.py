"""Ages such as "3 hours ago", which change as the clock runs. A date never does, and is never masked."""

from __future__ import annotations

import re
from collections.abc import Iterator

from pagewatch.noise.budget import rules_budget
from pagewatch.noise.spans.span_rule import Found, SpanRule
from pagewatch.values.ages import AGE_PLACEHOLDER, ages, is_threshold, named_time, named_times
from pagewatch.values.durations import HOUR, durations

_STAMPED = re.compile(
    r"(?:updated?|posted|published|edited|modified|asked|answered|added|seen|active|checked|commented|opened|committed"
    r"|aktualisiert|veröffentlicht|bearbeitet|gepostet|mise? à jour|publiée?|modifiée?|actualizad[oa]|publicad[oa]"
    r"|aggiornat[oa]|pubblicat[oa]|atualizad[oa]|bijgewerkt|geplaatst|dodano|aktualizacja|обновлен[оа]?|опубликовано"
    r"|更新于?|发布于?|發布於?|投稿)[ :：]*$",
    re.IGNORECASE,
)
_STAMP_FOLLOWS = re.compile(
    r" ?(?:aktualisiert|veröffentlicht|bijgewerkt|geplaatst|frissítve|güncellendi"
    r"|に?(?:更新|投稿|公開)|发布|發布|업데이트)(?:$| ?[|·•\]])"
)
_CLOCK_FOLLOWS = re.compile(r",? ?(?:(?:at|um|à|a las|alle|às|om|o|в) )?\d{1,2}[:h]\d\d(?! ?[-–])")
# Many languages have one word for "ago" and "before", as in a table of cancellation fees.
_SHARE_FOLLOWS = re.compile(r"[ |:：]*\D{0,14}\d+ ?[%％٪]")
# In Chinese and Japanese "3日前" also means "three days before" a deadline, and "5月3日前" means "by 3 May".
_DEADLINE = re.compile(
    r"(?:[の月年\d~〜～]|提前|须|須|请|請|在|[出入到][发發発住着]|宿泊|利用|予約) ?\0"
    r"|\0 ?(?:まで|から|より|以[降内前]|に|迄|까지|부터|[~〜～])"
    r"|\0[ |:：]*(?:無料|免[费費]|全[額额]|キャンセル|取消|취소)"
    r"|(?:출발|이용) ?\0"
)


def _ages(text: str) -> Iterator[tuple[int, int]]:
    return ((age.start, age.end) for age in ages(text, rules_budget().check))


def _rewrite_age(found: Found) -> str:
    if _is_stamped(found):
        return AGE_PLACEHOLDER
    if _is_a_deadline(found):
        return found.text
    if not found.in_prose:
        return AGE_PLACEHOLDER
    is_recent = all(age.precision <= HOUR for age in durations(found.text))
    return AGE_PLACEHOLDER if is_recent and not found.in_sentence else found.text


def _is_a_deadline(found: Found) -> bool:
    if is_threshold(found.text) or (_SHARE_FOLLOWS.match(found.after) and not found.text.endswith("ago")):
        return True
    around = f"{found.before[-3:]}\0{found.after[:24]}"
    return found.text[-1] in "前전" and bool(_DEADLINE.search(around) or re.match(r"\d{4}", found.text))


def _rewrite_name(found: Found) -> str:
    """ "Yesterday" on its own, or "Today at 10:32", of which the clock time still counts. "Open today" is news."""
    named, before = named_time(found.text), found.before.rstrip()
    if _is_stamped(found):
        return AGE_PLACEHOLDER
    if named is None or before[-1:].isalnum() or before.endswith((":", "~", "〜", "～")) or found.in_prose:
        return found.text
    if _CLOCK_FOLLOWS.match(found.after):
        return AGE_PLACEHOLDER
    if found.after.lstrip()[:1] not in ("", "|", "·", "•", "]") or before.startswith("#"):
        return found.text
    if named.is_now:  # A program writes it in lower case, in a byline. Elsewhere it says when a thing is available.
        in_byline = before.endswith(("·", "•")) and found.text == found.text.lower()
        return AGE_PLACEHOLDER if in_byline else found.text
    # The French for "yesterday" is the German and Dutch for "here".
    return AGE_PLACEHOLDER if named.is_past and found.text.lower() != "hier" else found.text


def _is_stamped(found: Found) -> bool:
    """Whether a word such as "updated" stands beside the time."""
    if _STAMPED.search(found.before[-30:]) and (not found.in_prose or not found.after.strip(" .")[:1].isalpha()):
        return True
    return bool(_STAMP_FOLLOWS.match(found.after)) and not found.in_prose


RULES = (SpanRule("relative-time", _ages, _rewrite_age), SpanRule("relative-time", named_times, _rewrite_name))
