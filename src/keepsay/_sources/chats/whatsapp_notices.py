"""What WhatsApp itself writes under a person's name, in the phone's language.

An iPhone marks all of it with an invisible character. Android does not: its placeholders are told by their shape, and
its notices by their exact words.
"""

import re
import unicodedata

MARK = "\u200e"

_NOTICES = """
    This message was deleted|You deleted this message|This message was deleted by admin|Waiting for this message|null
    Missed voice call|Missed video call|Missed group voice call|Missed group video call|Live location shared
    Se eliminó este mensaje|Eliminaste este mensaje|Este mensaje fue eliminado|Has eliminado este mensaje
    Llamada perdida|Llamada de voz perdida|Videollamada perdida|Esperando este mensaje|Esperando el mensaje
    Mensagem apagada|Esta mensagem foi apagada|Você apagou esta mensagem|Apagou esta mensagem
    Esta mensagem foi eliminada|Chamada de voz perdida|Chamada de vídeo perdida|Ligação de voz perdida
    Diese Nachricht wurde gelöscht|Du hast diese Nachricht gelöscht|Verpasster Sprachanruf|Verpasster Videoanruf
    Ce message a été supprimé|Vous avez supprimé ce message|Appel vocal manqué|Appel vidéo manqué
    Questo messaggio è stato eliminato|Hai eliminato questo messaggio|Chiamata vocale persa|Videochiamata persa
    Dit bericht is verwijderd|Je hebt dit bericht verwijderd|U hebt dit bericht verwijderd
    Gemiste spraakoproep|Gemiste video-oproep|Gemiste videooproep
    Данное сообщение удалено|Это сообщение удалено|Вы удалили данное сообщение|Вы удалили это сообщение
    Пропущенный аудиозвонок|Пропущенный видеозвонок|Це повідомлення видалено|Ви видалили це повідомлення
    Bu mesaj silindi|Bu mesajı sildiniz|Cevapsız sesli arama|Cevapsız görüntülü arama
    Ta wiadomość została usunięta|Wiadomość została usunięta|Usunąłeś tę wiadomość|Usunęłaś tę wiadomość
    Pesan ini telah dihapus|Pesan ini dihapus|Anda menghapus pesan ini|Anda telah menghapus pesan ini
    Panggilan suara tak terjawab|Panggilan video tak terjawab|Mesej ini telah dipadam
    Det här meddelandet har raderats|Detta meddelande har raderats|Du raderade detta meddelande
    Denne besked blev slettet|Du slettede denne besked|Denne meldingen ble slettet|Du slettet denne meldingen
    Tämä viesti poistettiin|Poistit tämän viestin|Tato zpráva byla odstraněna|Acest mesaj a fost șters
    Αυτό το μήνυμα διαγράφηκε|Tin nhắn này đã bị xóa|Bạn đã xóa tin nhắn này|ข้อความนี้ถูกลบแล้ว
    تم حذف هذه الرسالة|لقد حذفت هذه الرسالة|حذفت هذه الرسالة|مكالمة صوتية فائتة|مكالمة فيديو فائتة
    הודעה זו נמחקה|מחקת את ההודעה הזו|این پیام حذف شد
    यह संदेश हटा दिया गया|आपने यह संदेश हटा दिया|यह मैसेज डिलीट कर दिया गया है|आपने यह मैसेज डिलीट कर दिया है
    此消息已删除|此消息已被删除|你删除了此消息|您删除了此消息|未接语音通话|未接视频通话|此訊息已刪除|你已刪除此訊息
    このメッセージは削除されました|このメッセージを削除しました|이 메시지는 삭제되었습니다|삭제된 메시지입니다
"""
_NOTICE_TEXTS = {unicodedata.normalize("NFKC", each).strip().casefold() for each in re.split(r"[|\n]", _NOTICES)}
# An iPhone's, for a file that has lost its marks on the way.
_UNMARKED = re.compile(
    r"(?:image|imagen|imagem|immagine|bild|afbeelding|v[ií]d[eé]o|[aá]udio|sticker|GIF|do[ck]umento?|Contact card) "
    r"(?:omitted|omitid[oa]|ocultad[oa]|omess[oa]|absente?|omise?|weggelassen|weggelaten)"
    r"|Messages and calls are end-to-end encrypted\..*",
    re.IGNORECASE,
)
_BRACKETED = re.compile(r"<([^<>\d=/@]{3,60})>|<[^<>:]{2,20}: ?\d{8}-[^<>]{1,200}>")
_OF_MEDIA = re.compile(r"m[eéií]d[iy]|меди|omit|attached", re.IGNORECASE)
_ATTACHMENT = re.compile(
    r"[A-Z]{3}-\d{8}-WA\d{4}\.?\w{0,4} \([^()]{1,40}\)"
    r"|.{1,200}\.\w{2,5} \(\w+ (?:attached|adjunto|anexado|angehängt|joint|allegato|bijgevoegd|ekli|terlampir)\)"
)
_EDITED = re.compile(
    r"<(?=[^<>]{4,50}>\Z)[^<>]*(?:\bedit(?:ed|ó|ad[ao])\b|diedit|bearbeitet|modifi(?:é|cato)|bewerkt|изменено|змінено"
    r"|düzenlendi|edytowan|redigerats|redigert|redigeret|muokattu|تعديل|נערכה|编辑|編輯|編集|수정)[^<>]*>\Z",
    re.IGNORECASE,
)
_POLL_OPTION = re.compile(r"[^:：]{1,30}[:：].*[(（][^()（）]*\d[^()（）]*[)）]")


def without_notices(lines: list[str], *, iphone: bool, has_media: bool) -> str:
    """What the person wrote, of a message's lines. `has_media` is an iPhone's mark before the date."""
    first, *rest = lines
    if iphone and first.startswith(MARK):
        is_poll = first.endswith((":", "：")) or any(_POLL_OPTION.fullmatch(line[:300]) for line in rest)
        lines = lines if is_poll and rest else rest if has_media else []
    elif iphone and MARK in lines[-1]:
        caption, _, tail = lines[-1].rpartition(MARK)
        if has_media or (tail.startswith("<") and tail.endswith(">")):
            lines = [*lines[:-1], caption]
    lines = [line.replace(MARK, "") for line in lines]
    if lines and _is_placeholder(lines[0].strip()):
        del lines[0]
    text = _EDITED.sub("", "\n".join(lines).strip()).strip()
    return "" if unicodedata.normalize("NFKC", text).rstrip(".。।").casefold() in _NOTICE_TEXTS else text


def _is_placeholder(line: str) -> bool:
    if not (bracketed := _BRACKETED.fullmatch(line)):
        return bool(_ATTACHMENT.fullmatch(line) or _UNMARKED.fullmatch(line))
    # A person's <sigh> is in small letters, or one word.
    words = bracketed[1] or "media"
    is_a_phrase = words[0].isalpha() and not words[0].islower() and (" " in words or not words[0].isupper())
    return is_a_phrase or bool(_OF_MEDIA.search(words))
