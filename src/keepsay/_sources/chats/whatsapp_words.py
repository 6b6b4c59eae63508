"""The notices that an Android phone writes as if a person had said them.

Their wording changes between WhatsApp's releases, but is made of the same few words. So a notice is a message that
names a thing and what became of it, and has no other words than those that join the two.
"""

import re
import unicodedata
from functools import cache

MAX_CHARACTERS = 100

# A line is one language: the thing | what became of it | joining words. No word for "I" or "not" belongs here.
_DELETED = """
    message | deleted | this was has been you by as an admin
    mensaje | eliminó eliminaste eliminado | se este fue ha has sido un el por como admin administrador
    mensagem | apagada apagou apagaste eliminada eliminou eliminaste excluída excluiu | esta essa foi você
    nachricht | gelöscht | diese wurde du hast sie haben von vom als admin
    message | supprimé | ce a été vous avez tu as par l' un admin
    messaggio | eliminato | questo è stato hai dall' amministratore
    bericht | verwijderd | dit is werd je u hebt heeft door beheerder
    missatge | suprimit eliminat esborrat | aquest s' ha has estat
    mesaj mesajul | șters şters | acest a ai ați fost
    meddelande meddelandet | raderats raderades raderade raderat borttaget | det här detta har du är
    besked meddelelse melding meldingen | slettet slettede | denne blev ble blevet er du har
    viesti viestin | poistettiin poistettu poistit | tämä tämän on
    sõnum sõnumi | kustutati kustutatud kustutasid kustutasite | see selle on sa te
    üzenet üzenetet | törölve törölték törölted törölte | ez ezt az lett
    ziņa ziņu | dzēsta izdzēsta izdzēsāt | šī šo tika ir jūs
    žinutė žinutę | ištrinta ištrynėte | ši šią buvo jūs
    wiadomość | usunięta usunięto usunąłeś usunęłaś (-aś) (aś) | ta tę została
    zpráva zprávu | odstraněna smazána odstranili smazali odstranil smazal | tato tuto byla jste (a) /a
    správa správu | odstránená vymazaná odstránili vymazali | táto túto bola ste
    poruka poruku | izbrisana obrisana izbrisali obrisali | ova ovu je ste
    sporočilo | izbrisano izbrisali | to je bilo ste
    сообщение | удалено удалили | данное это было вы админом администратором
    повідомлення | видалено видалили | це було ви
    съобщение съобщението | изтрито изтрихте | това беше бе е вие
    порука поруку | избрисана обрисана избрисали обрисали | ова ову је сте
    μήνυμα | διαγράφηκε διαγράφτηκε διαγράψατε διέγραψες | αυτό το
    mesaj mesajı | silindi sildiniz sildin | bu
    pesan mesej | dihapus menghapus dipadam dipadamkan memadam memadamkan | ini telah anda
    mensahe mensaheng | na-delete binura nabura dinelete | ang na ito mo
    ujumbe | umefutwa ulifutwa umefuta ulifuta | huu
    boodskap | geskrap uitgevee | hierdie is jy het
    nhắn | xóa xoá | tin này đã bị được bạn
    ข้อความ | ลบ | นี้ ถูก แล้ว คุณ ได้
    الرسالة | حذف حذفت | تم هذه لقد قمت أنت ب
    הודעה ההודעה | נמחקה מחקת | זו הזו הזאת את
    پیام | حذف | این شد شده است شما را کردید
    پیغام میسج | حذف ڈیلیٹ | یہ کر دیا گیا ہے آپ نے کیا
    संदेश मैसेज मेसेज | हटा हटाया मिटाया मिटा डिलीट | यह इस को कर दिया किया गया है था आपने
    মেসেজ বার্তা | মুছে | এই টি ফেলা হয়েছে আপনি ফেলেছেন
    消息 信息 訊息 | 删除 刪除 | 此 这 這 条 則 该 已 经 被 你 您 了
    メッセージ | 削除 | この は を が され し ました
    메시지 | 삭제 | 이 는 가 를 된 되었습니다 했습니다 입니다
"""
_MISSED_CALL = """
    call | missed | voice video group
    llamada videollamada chamada ligação videochamada | perdida | de voz vídeo video grupal em grupo
    anruf | verpasster | sprach video gruppen
    appel | manqué | vocal vidéo de groupe
    chiamata | persa | vocale video di gruppo
    oproep | gemiste | spraak video groeps -
    apel | nepreluat pierdut ratat | vocal video
    samtal opkald anrop | missat mistet ubesvaret tapt ubesvart | röst video tale
    puhelu | vastaamaton | ääni video
    połączenie | nieodebrane | głosowe wideo
    hovor | zmeškaný | hlasový video
    звонок вызов дзвінок виклик | пропущенный пропущений | аудио видео аудіо відео групповой голосовий
    arama | cevapsız | sesli görüntülü
    panggilan | terjawab terlepas | tak tidak suara video
    مكالمة | فائتة | صوتية فيديو
    שיחה שיחת | נענתה | שלא קולית וידאו
    通话 通話 来电 來電 | 未接 | 语音 视频 語音 視訊 視像
"""
_OTHERS = {
    *("null", "waiting for this message", "esperando este mensaje", "esperando el mensaje", "aguardando mensagem"),
    *("warte auf diese nachricht", "en attente de ce message", "in attesa di questo messaggio"),
    *("live location shared", "ubicación en tiempo real compartida", "live-standort wird geteilt"),
}
_ADMINS_NAME = re.compile(r"(?:(?<=[Aa]dmin)|(?<=administrador))(?: \(?[A-ZÀ-Þ+~\d][^\s,]*){1,5}")


def is_notice(text: str) -> bool:
    if len(text) > MAX_CHARACTERS:
        return False
    words = _folded(_ADMINS_NAME.sub("", text)).rstrip(".。।۔")
    return words in _OTHERS or bool(_wordings().fullmatch(words))


@cache
def _wordings() -> re.Pattern[str]:
    """Spaces are optional, for compounds and for the scripts that have none."""
    patterns = []
    for line in filter(str.strip, _folded(_DELETED + _MISSED_CALL).split("\n")):
        thing, fate, joining = ("|".join(map(re.escape, part.split())) for part in line.split("|"))
        patterns.append(f"(?=.*(?:{thing}))(?=.*(?:{fate}))(?:(?:{thing}|{fate}|{joining}) ?){{2,9}}")
    return re.compile("|".join(patterns))


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().replace("’", "'")
