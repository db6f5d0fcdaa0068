"""One state for the person, from sway, ratings and the estimate together."""

from sealegs.detector.comfort import EASE_FROM_FMS, OWN_REPORT_FMS, REPORT_LASTS_S
from sealegs.server.protocol import Concern

from .stay import Stay

CHECK, BREAK = "Check on them.", "Ask them to take a break."


def concern_of(stay: Stay, now_s: float, *, watched: bool) -> tuple[Concern | None, str]:
    """The state, and a sentence that says why and what to do. Sway counts as calm only while it is `watched`."""
    steering, controller = stay.steering, stay.steering.controller
    rating = steering.rating
    fresh = rating is not None and now_s - steering.rated_s <= REPORT_LASTS_S
    high = rating is not None and rating >= OWN_REPORT_FMS
    rated = "" if rating is None else f"Rated {rating:g} of 20"
    alert = steering.steers and steering.level == "alert"
    if rating is not None and fresh and rating >= EASE_FROM_FMS:
        return "unwell", f"{rated}. {BREAK if controller.suggest_break else CHECK}"
    if controller.suggest_break:
        return "unwell", f"Slowing the ride has not helped. {BREAK}"
    if alert and fresh and high:
        return "unwell", f"{rated}, and swaying more than before. {CHECK}"
    if alert and controller.sure:
        return "unwell", f"Swaying much more than before. {CHECK}"
    if high:
        return "watch", f"{rated}. Keep an eye on them." if fresh else f"{rated} earlier, and not since. Ask again."
    if steering.steers and steering.level != "normal":
        return "watch", "Swaying more than before, which need not be sickness. Ask how they feel."
    if not fresh and (estimate := steering.forecast(now_s)) and estimate.fms >= EASE_FROM_FMS:
        return "watch", "This much motion makes most people ill. Ask how they feel."
    if fresh:
        return "none", f"{rated}. Nothing to do."
    if watched and steering.steers and steering.score is not None:
        return "none", "Sway is as it was. Nothing to do."
    return None, "Nothing is known of how they feel yet. Ask for a rating."
