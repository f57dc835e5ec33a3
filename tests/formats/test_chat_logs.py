"""The logs are model-written, in the layouts of the messengers."""

import json

import pytest

import mgcrs_data
from mgcrs_data.errors import DataError
from mgcrs_data.formats import convert

ASKER, SELLER = "Ann Lee", "王小明"
TEXTS = ["Any film for 8:30?", "Two of them:\nGenre: comedy\n\nsee you at 18:30\n19:00 is fine too", "Thanks"]
# What stands before the first message, a message, and what the messenger wrote after the first.
LOGS = {
    "WhatsApp, Android": (
        "1/5/24, 9:59\u202fAM - Messages and calls are end-to-end encrypted. Tap to learn more.\n",
        "1/5/24, 10:00\u202fAM - {}: {}\n",
        '1/5/24, 10:00\u202fAM - Ann Lee changed the subject to "films: new"\n',
    ),
    "WhatsApp, German": ("", "05.01.24, 10:00 - {}: {}\n", "05.01.24, 10:00 - Ann Lee: <Media omitted>\n"),
    "WhatsApp, Chinese": ("", "2024/1/5 下午3:00 - {}: {}\n", "2024/1/5 下午3:00 - 你已加入\n"),
    "WhatsApp, iOS": (
        "[05/01/2024, 09:59:00] Film club: \u200eMessages and calls are end-to-end encrypted.\n",
        "[05/01/2024, 10:00:01] ~\u202f{}: {}\n",
        "\u200e[05/01/2024, 10:00:02] ~\u202fAnn Lee: \u200eimage omitted\n",
    ),
    "WhatsApp, web": ("", "[10:00 am, 05/01/2024] {}: {}\n", ""),
    "WeChat": ("", "{} 2024-01-05 10:00:01\n{}\n\n", '"王小明" 撤回了一条消息\n\n'),
    "WeChat, no gaps": ("", "2024-01-05 10:00:01 {}\n{}\n", "2024-01-05 10:00:02 Ann Lee\n[图片]\n"),
    "WeChat, mailed": ("—————  2024-1-5  —————\n\n", "{}  10:00\n\n{}\n\n", "王小明撤回了一条消息\n\n"),
    "WeChat, times": ("", "{} 10:00\n{}\n", ""),
    "WeChat, copied": ("", "{}:\n{}\n\n", ""),
    "WeChat 4": ("", "{}\n2024年01月05日 10:00\n{}\n\n", ""),
    "QQ": (
        f"消息记录（此消息记录为文本格式，不支持重新导入）\n\n{'=' * 64}\n消息分组:我的好友\n{'=' * 64}\n",
        "2024-01-05 9:00:01 {}(123456)\n{}\n\n",
        "2024-01-05 9:00:02 系统消息(10000)\n对方已成功接收了你发送的离线文件\n\n",
    ),
    "QQ NT": ("", "{}: 01-05 10:00:01\n{}\n\n", ""),
    "Qianniu": ("", "{}(2024-01-05 10:00:01):\n{}\n", ""),
    "Telegram": ("", "{}, [05.01.2024 10:00]\n{}\n\n", "Ann Lee, [05.01.2024 10:00]\n[ Photo ]\n\n"),
    "Telegram, Mac": ("", "{}, [Jan 5, 2024 at 10:00:01 AM]\n{}\n\n", ""),
    "LINE": (
        "[LINE] Chat history with 王小明\nSaved on: 2024/01/06 09:00\n\n2024/01/05(Fri)\n",
        "10:00\t{}\t{}\n",
        "10:00\t\tAnn Lee unsent a message.\n\nSat, 01/06/2024\n",
    ),
    "KakaoTalk": ("", "[{}] [10:00 AM] {}\n", ""),
    "Slack": ("", "{}\n  10:00 AM\n{}\n", "2 replies\n"),
    "Slack, one line": ("", "{}  [10:00 AM]\n{}\n\n", ""),
    "Discord": ("", "{} — Today at 10:00 AM\n{}\n", "Ann Lee — 01/05/2024 10:00 AM\nPinned a message.\n"),
    "DiscordChatExporter": (
        f"{'=' * 62}\nGuild: Films\n{'=' * 62}\n\n",
        "[1/5/2024 10:00 AM] {}\n{}\n\n\n",
        "",
    ),
    "iMessage": ("", "Jan 05, 2024 10:00:01 AM\n{}\n{}\n\n", ""),
    "Zoom": ("", "10:00:01 From {} to Everyone:\n\t{}\n", ""),
    "IRC": (
        "--- Log opened Fri Jan 05 2024\n",
        "10:00 <@{}> {}\n",
        "10:00 -!- joe [j@host] has joined #films\n",
    ),
    "IRC, no times": ("", "<{}> {}\n", "*** joe has quit\n"),
    "WeeChat": ("", "2024-01-05 10:00:01\t{}\t{}\n", "2024-01-05 10:00:02\t-->\tjoe has joined\n"),
}


def whatsapp(*lines):
    return "".join(f"5/1/24, 10:00 - {line}\n" for line in lines)


def speakers(corpus):
    return [[turn.speaker for turn in dialogue.turns] for dialogue in corpus]


@pytest.mark.parametrize("messenger", LOGS)
def test_every_layout_gives_the_same_turns_and_keeps_its_notices(write, caplog, messenger):
    top, form, notice = LOGS[messenger]
    names = [name.replace(" ", "_") if "IRC" in messenger else name for name in (ASKER, SELLER, ASKER)]
    texts = [f'"{text}"' if messenger == "LINE" and "\n" in text else text for text in TEXTS]
    first, *others = map(form.format, names, texts, strict=True)
    (dialogue,) = convert("auto", write("chat.txt", "".join([top, first, notice, *others])))
    assert [turn.text for turn in dialogue.turns] == TEXTS
    assert speakers([dialogue]) == [["user", "bot", "user"]]
    extra = json.loads(dialogue.extra)
    assert [turn["name"] for turn in extra["turns"]] == names
    assert ("notices" in extra, "notices or attachments" in caplog.text) == (bool(top or notice),) * 2
    assert f"{names[0]}=user and {SELLER}=bot" in caplog.text


def test_a_time_alone_starts_the_same_speakers_next_message(write):
    (dialogue,) = convert("auto", write("a.txt", "Ann  10:00 AM\nWhen?\n10:01\nWell?\nBo  10:02 AM\n18:30\n"))
    assert [(t.speaker, t.text) for t in dialogue.turns] == [
        ("user", "When?"),
        ("user", "Well?"),
        ("bot", "18:30"),
    ]


def test_one_label_settles_all_roles_and_a_group_needs_one(write):
    path = write("a.txt", whatsapp("🍿: a", "🎬: b", "Cy: c", "🍿: d"))
    with pytest.raises(DataError, match=r"has 3 faults(.*\n)+.*line 3: the speaker 'Cy'.*--label"):
        convert("auto", path)
    assert speakers(convert("auto", path, labels={"🍿": "bot"})) == [["bot", "user", "user", "bot"]]


def test_a_person_keeps_their_role_in_the_next_chat_and_a_name_may_show_it(write, tmp_path):
    write("a.txt", whatsapp("Ann: a", "Bo: b"))
    write("b.txt", whatsapp("Bo: c", "Cy: d"))
    write("c.txt", whatsapp("客服小王: e", "Di: f"))
    assert speakers(convert("auto", tmp_path)) == [["user", "bot"], ["bot", "user"], ["bot", "user"]]


def test_an_export_of_several_chats_gives_a_dialogue_for_each(write):
    chat = f"{'=' * 64}\n消息对象:{{0}}\n{'=' * 64}\n\n2024-1-5 9:00 {{0}}\na\n\n2024-1-5 9:01 店\nb\n\n"
    corpus = convert("auto", write("a.txt", chat.format("甲") + chat.format("乙")))
    assert [[turn.text for turn in dialogue.turns] for dialogue in corpus] == [["a", "b"], ["a", "b"]]
    assert [json.loads(extra)["notices"] for extra in corpus.column("extra")][1] == [{"text": "消息对象:乙"}]


@pytest.mark.parametrize("days", [1, 3])
def test_each_day_can_be_a_dialogue(write, mgcrs, tmp_path, days):
    dates = [f"2024/01/0{day + 1}(金)" for day in range(days)]
    log = "".join(f"{date}\n10:00\tAnn\t{date}?\n10:01\tBo\tYes\n\n" for date in dates)
    path = write("a.txt", f"{log}2024/02/01\n09:00\tAnn left\n")
    mgcrs("convert", "auto", path, "--by-day", "-o", tmp_path / "c")
    corpus = mgcrs_data.load(tmp_path / "c")
    assert [[turn.text for turn in one.turns] for one in corpus] == [[f"{date}?", "Yes"] for date in dates]
    assert json.loads(corpus.column("extra")[-1]) == {
        "turns": [
            {"name": "Ann", "time": f"{dates[-1]} 10:00"},
            {"name": "Bo", "time": f"{dates[-1]} 10:01"},
        ],
        "notices": [{"text": "Ann left", "time": "2024/02/01 09:00"}],
    }


def test_the_log_of_a_program_is_no_chat(write):
    with pytest.raises(DataError, match="cannot tell the format"):
        convert(
            "auto", write("a.txt", "2024-01-05 10:00:01 INFO: started\n2024-01-05 10:00:02 ERROR: ended\n")
        )
