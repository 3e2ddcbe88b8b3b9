use std::time::{Duration, Instant};

/// This timeout is long enough for a machine that is busy with other work.
const TIMEOUT: Duration = Duration::from_secs(120);

/// Repeats `probe` until it gives a value.
pub async fn eventually<T>(description: &str, mut probe: impl AsyncFnMut() -> Option<T>) -> T {
    eventually_ok(description, async || probe().await.ok_or_else(String::new)).await
}

/// Repeats `probe` until it succeeds. A timeout shows its last error.
pub async fn eventually_ok<T>(
    description: &str,
    mut probe: impl AsyncFnMut() -> Result<T, String>,
) -> T {
    let started = Instant::now();
    let mut pause = Duration::from_millis(25);
    loop {
        match probe().await {
            Ok(value) => {
                if started.elapsed() > TIMEOUT / 3 {
                    eprintln!("waited {:?} for: {description}", started.elapsed());
                }
                return value;
            }
            Err(last) if started.elapsed() > TIMEOUT => {
                panic!("gave up after {TIMEOUT:?} waiting for: {description}\n{last}")
            }
            Err(_) => tokio::time::sleep(pause).await,
        }
        pause = (pause * 3 / 2).min(Duration::from_millis(500));
    }
}
