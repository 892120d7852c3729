use std::path::Path;

use aiq_measure::results;

use crate::read;

const CLEAN: &str = "config,task,score\né,t1,1\né,t2,0.75\nb,t1,0\nb,t2,\n";

#[test]
fn a_file_as_people_save_it_gives_the_clean_result() {
    let utf16: Vec<u8> =
        format!("\u{feff}{CLEAN}").replace(',', "\t").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [
        format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace(',', ";").replace('.', ","),
        CLEAN.replace("0.75", "\"0,75\""),
        CLEAN.replace("0.75", "75 %").replace("t2,\n", "t2,N/A"),
        CLEAN.replace("0.75", "3/4").replace("b,t2,\n", ""),
        format!("[Results], \"August\n\n,,\n{}# end\n", CLEAN.replace('\n', "\n\n , ,\n")),
        CLEAN.replace("b,t1", "config,task,score\nb,t1"),
        "\"\",Score , Note,TASK,Config,\n1,PASS,\"x,\ny\",t1,é,\n2,7.5e-1,,t2, é ,\n3,False,,t1,b\n".into(),
        "\n{\"Config\":\"\\u00e9\",\"task\":\"t1\",\"score\":true,\"x\":[{}]}\r\n\n\
         {\"config\":\"é\",\"task\":\"t2\",\"score\":\"0,75\"}\n{\"config\":\"b\",\"task\":\"t1\",\"score\":\"fail\"}\n\
         {\"config\":\"b\",\"task\":\"t2\",\"score\":null}"
            .into(),
    ];
    let expected = read(CLEAN).unwrap().leaderboard(None).unwrap();
    assert_eq!((expected[0].missing, expected[1].quality), (1, Some(87.5)));
    for bytes in texts.map(String::into_bytes).into_iter().chain([utf16]) {
        let shown = String::from_utf8_lossy(&bytes);
        let table = read(&bytes).unwrap_or_else(|error| panic!("{shown}\n{error}"));
        assert_eq!(table.leaderboard(None).unwrap(), expected, "{shown}");
    }
}

#[test]
fn a_mistake_is_named_with_its_line() {
    let cases: [(&[u8], &str); 15] = [
        (
            b"Title\r\n\r\nconfig,task,score\r\na,1,1\r\n\r\na,2,85\r\n",
            "r.csv:6: the score \"85\" is outside 0–1",
        ),
        (
            b"config,task,score,note\na,1,1,\"x\ny\"\n\n\na,2,-0.1",
            "r.csv:6: the score \"-0.1\" is outside 0–1",
        ),
        (b"config,task,score\na,1,inf\n", "r.csv:2: the score \"inf\" is not a number"),
        (b"config,task,score\na,1,0,75\n", "r.csv:2: the row has 4 fields"),
        (b"config,task,score,note\na,1,1,\"open\na,2,1,\n", "r.csv:2: a quote opens in this row"),
        (b"config,task,score\na,1,1\nb,1,1\na,1,0\n", "r.csv:4: a on 1 is already on line 2"),
        (
            b"config,task,score,domain\na,1,1,x\nb,1,1,y\n",
            "r.csv:3: the task \"1\" is in the domain \"y\" here",
        ),
        (b"config,task,score\n\xe9,1,1\n", "r.csv:2: the text is not UTF-8"),
        (b"Title\nmodel,task,score\n", "r.csv:2: the header has no `config` column"),
        (b"config,task,score,Score\n", "r.csv:1: there are two `score` columns"),
        (b"config,task,score\na,1,\n", "r.csv: no row has a `score`"),
        (b"PK\x03\x04\x14\0", "r.csv:1: this is not UTF-8 text"),
        (b"[{\"config\":1}]", "r.csv:1: this is one JSON document"),
        (b"\n{\"config\":1,\"task\":1,\"score\":2}", "r.csv:2: the score \"2\" is outside 0–1"),
        (b"{\"config\":1,\"task\":1,\"score\":0,\"score\":1}", "r.csv:1: there are two `score` columns"),
    ];
    for (bytes, expected) in cases {
        let error = read(bytes).unwrap_err().to_string();
        assert!(error.starts_with(expected), "{error:?} is not {expected:?}");
    }
}

#[test]
fn an_unreadable_cost_is_unknown_for_all_and_stops_no_score() {
    let text = "config,task,score,cost_usd,wall_ms\na,1,1,$0.5,\"1,200\"\na,2,0,free,300\n";
    let results = results::read(Path::new("r.csv"), text.as_bytes()).unwrap();
    let line = &results.table.leaderboard(None).unwrap()[0];
    assert_eq!((line.quality, line.spending.wall_ms, line.spending.cost_usd), (Some(50.0), Some(1500), None));
    assert_eq!(
        results.notes,
        ["r.csv:3: \"free\" is not an amount in dollars, so the column `cost_usd` is left out"]
    );
}
