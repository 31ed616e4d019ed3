import io

import pandas as pd
import pytest

from spml_explore.data import InputError, Network, SocialLog, read_posts
from tests.data.uploads import workbook

POSTS = """user,item,time,repost_of,text
007,x,2024-01-13,,Hello
NA,x,2024-02-01,007,
Zoë,,2024-02-02,,Hi
"""
FOLLOWS = "follower,followed\nNA,007\nNA,007\nidle,NA\n"


def upload(text, name="posts.csv"):
    file = io.BytesIO(text.encode())
    file.name = name
    return file


def arcs(log):
    ids = log.follows.ids
    return {(ids[i], ids[j]) for i, j in zip(*log.follows.adjacency.nonzero(), strict=True)}


@pytest.mark.parametrize(
    "posts",
    [
        POSTS,
        "\ufeffMy export\r\n\r\n" + POSTS.replace(",", ";").replace("\n", "\r\n"),
        POSTS.replace(
            "user,item,time,repost_of,text", "Screen Name,URL,Created at,Retweet of,Tweet"
        ),
        POSTS.replace("2024-01-13", "13/01/2024")
        .replace("2024-02-0", "0")
        .replace("01,0", "01/02/2024,0")
        .replace("02,,", "02/02/2024,,"),
    ],
)
def test_posts_as_people_save_them(posts):
    log = read_posts(upload(posts), upload(FOLLOWS))
    assert log.posts["user"].tolist() == ["007", "NA", "Zoë"]
    assert log.posts["repost_of"].dropna().to_dict() == {1: "007"}
    assert log.posts["item"].isna().tolist() == [False, False, True]
    assert log.posts["time"].dt.strftime("%m-%d").tolist() == ["01-13", "02-01", "02-02"]
    assert arcs(log) == {("NA", "007"), ("idle", "NA")} and log.follows.adjacency.max() == 1
    assert "no follows for 1 user: Zoë" in str(log.report)


@pytest.mark.parametrize(
    "follows",
    [
        "Followee,Follower\n007,NA\n",
        "Source,Target\nNA,007\n",
        "user,follower\n007,NA\n",
        "NA,007\n",
    ],
)
def test_the_header_says_who_follows_whom(follows):
    assert arcs(read_posts(upload(POSTS), upload(follows))) == {("NA", "007")}


def test_frames_chosen_columns_and_a_ready_network():
    follows = Network([[0, 1], [0, 0]], ids=["1", "2"], names=["Ada", "Grace"])
    posts = pd.DataFrame({"who": ["Grace", "1", ""], "what": list("xyz"), "time": [10, 9, 8]})
    log = read_posts(posts, follows, user="who", item="what")
    assert log.posts.to_numpy().tolist() == [["2", "x", 10], ["1", "y", 9]]
    assert log.follows.names == ["Ada", "Grace"] and "row 3" in str(log.report)


def test_a_handle_or_a_tag_is_the_same_in_any_case_but_a_link_is_not():
    posts = (
        "user,item,via\n@ADA,#Tide,\nZoe\u0308,#tide,Ada\nada,#tide,\nada,t.co/a,\nada,t.co/A,\n"
    )
    log = read_posts(upload(posts), upload("follower,followed\nZoë,ada\nbo,ada\nAda,bo\n"))
    assert arcs(log) == {("Zoë", "ada"), ("bo", "ada"), ("ada", "bo")} and len(log.follows) == 3
    assert log.posts["user"].tolist() == ["ada", "Zoë", "ada", "ada", "ada"]
    assert log.posts["repost_of"][1] == "ada" and log.posts["item"].nunique() == 3
    assert "'@ADA' as 'ada'" in str(log.report)


def test_follows_are_optional():
    assert repr(read_posts(upload(POSTS))) == "<SocialLog: 3 users, 0 follows, 3 posts>"


@pytest.mark.parametrize(
    ("posts", "follows", "message"),
    [
        ("user,item\n", FOLLOWS, "a header but no rows"),
        ("who,what\na,x\n", FOLLOWS, "needs a column named user"),
        ("user,item,time\n007,x,2024-01-13\n007,y,soon\n", FOLLOWS, "row 3, time: 'soon'"),
        (POSTS, "follower,followed\n1,2\n", "Name the users alike"),
        (POSTS, "follower\n007\n", "needs two columns"),
    ],
)
def test_unusable_files_are_refused_by_cause(posts, follows, message):
    with pytest.raises(InputError, match=message):
        read_posts(upload(posts), upload(follows))


def test_a_log_refuses_posts_by_strangers():
    with pytest.raises(InputError, match="lacks: c"):
        SocialLog(Network([[0, 1], [0, 0]], ids="ab"), pd.DataFrame({"user": ["a", "c"]}))


SHARES = "user,item\nann,x\nbob,x\ncy,y\n"


@pytest.mark.parametrize(
    "follows",
    [
        "ann,bob\nbob,cy\n",
        "# FromNodeId\tToNodeId\nann\tbob\nbob\tcy\n",
        "user,followed by\nbob,ann\ncy,bob\n",
        "account,followers\nbob,ann\ncy,bob\n",
        "id,follower_id,following_id\n1,ann,bob\n2,bob,cy\n",
        ",a,b\n0,ann,bob\n1,bob,cy\n",
        "since,a,b\n2020-01-01,ann,bob\n2020-01-02,bob,cy\n",
        ",ann,bob,cy\nann,0,1,0\nbob,0,0,1\ncy,0,0,0\n",
    ],
)
def test_follows_are_found_as_links_are(follows):
    assert arcs(read_posts(upload(SHARES), upload(follows))) == {("ann", "bob"), ("bob", "cy")}


def test_a_symmetric_matrix_of_follows_is_mutual():
    log = read_posts(upload(SHARES), upload(",ann,bob\nann,0,1\nbob,1,0\n"))
    assert arcs(log) == {("ann", "bob"), ("bob", "ann")}


def test_one_workbook_holds_posts_and_follows_but_posts_are_no_follows():
    shares = [line.split(",") for line in SHARES.split()]
    book = workbook(Posts=shares, Follows=[["follower", "followed"], ["ann", "bob"]])
    assert arcs(read_posts(book, book)) == {("ann", "bob")}
    with pytest.raises(InputError, match="lists posts, not follows"):
        read_posts(upload(SHARES), upload(SHARES))


def test_date_and_time_may_stand_apart_and_a_repost_may_name_the_post():
    rows = "901,ann,x,2024-01-13,09:30,\n902,bob,x,2024-01-14,08:00,901\n"
    posts = read_posts(upload("id,user,item,date,time,repost_of\n" + rows)).posts
    assert posts["time"].tolist() == [pd.Timestamp("2024-01-13 9:30"), pd.Timestamp(2024, 1, 14, 8)]
    assert posts["repost_of"].iloc[1] == "ann"


def test_a_cell_with_several_tags_is_a_post_of_each():
    table = {"user": ["a", "b"], "hashtag": ["#tide, #moon", "#tide"], "text": ["high", "low"]}
    posts = read_posts(pd.DataFrame(table)).posts
    assert posts[["user", "item"]].to_numpy().tolist() == [
        ["a", "#tide"],
        ["a", "#moon"],
        ["b", "#tide"],
    ]
    assert posts["text"].dropna().tolist() == ["high", "low"]
