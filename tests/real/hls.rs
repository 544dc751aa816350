//! A real HLS stream plays in Chromium through the guard, under the labels that stores and clients default to.

use std::{fs, process::Command};

use super::{
    chromium::Chromium,
    site::{Site, Upload},
};

const DEFAULT_LABELS: [&[&str]; 3] = [
    &["Content-Type: binary/octet-stream", "X-Content-Type-Options: nosniff"],
    &["Content-Type: text/plain"],
    &[],
];

/// The files of a stream: `master.m3u8`, one playlist, and three segments that ffmpeg makes with these `options`.
fn record(options: &str) -> Vec<(&'static str, Vec<u8>)> {
    let directory = tempfile::tempdir().unwrap();
    fs::write(directory.path().join("enc.key"), "0123456789abcdef").unwrap();
    fs::write(directory.path().join("key-info"), "enc.key\nenc.key\n").unwrap();
    let source = "-v error -f lavfi -i testsrc=duration=3:size=64x64:rate=10 -pix_fmt yuv420p -c:v libx264 -b:v 50k -g 10";
    let playlists = "-hls_time 1 -hls_playlist_type vod -master_pl_name master.m3u8";
    let arguments = format!("{source} {playlists} {options} index.m3u8");
    let status = Command::new("ffmpeg").args(arguments.split(' ')).current_dir(&directory).status();
    assert!(status.expect("ffmpeg on PATH").success());
    let files = fs::read_dir(&directory).unwrap().map(Result::unwrap);
    files
        .map(|file| (&*file.file_name().into_string().unwrap().leak(), fs::read(file.path()).unwrap()))
        .collect()
}

#[test]
#[ignore = "needs chromium, ffmpeg and python3"]
fn a_stream_plays_to_its_end_in_a_page_of_any_origin() {
    let mut browser = Chromium::start();
    for options in ["-hls_segment_type mpegts", "-hls_segment_type fmp4", "-hls_key_info_file key-info"] {
        let files = record(options);
        for fields in DEFAULT_LABELS {
            let uploads = files.iter().map(|(name, bytes)| Upload::new(name, fields, bytes)).collect();
            let site = Site::new("", "<video muted></video>".to_owned(), uploads);
            let play = format!(
                "new Promise((resolve) => {{
                    const video = document.querySelector('video');
                    video.onended = () => resolve(video.videoWidth == 64 && video.currentTime > 2);
                    video.onerror = () => resolve(video.error.message);
                    video.src = '{}';
                    video.playbackRate = 8;
                    video.play();
                }})",
                site.url("/files/master.m3u8")
            );
            for page in [site.url("/app"), site.foreign_page()] {
                browser.visit(&page);
                assert_eq!(browser.evaluate(&play), true, "{options} under {fields:?}, in {page}");
            }
        }
    }
}
