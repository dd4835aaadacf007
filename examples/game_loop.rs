//! A game that advances its scripts by one tick each frame. A guard's behaviour is a plain loop in
//! Aipo, and the engine finishes its `walk_to` tasks when the guard arrives.

use std::cell::RefCell;
use std::rc::Rc;

use aipo::{Config, Output, Pending, Runtime};

const SCRIPT: &str = r#"
async fn patrol(guard, posts) {
    each post in posts {
        await world.walk_to(guard, post)
        io.println(f"frame {task.now():>2}: guard {guard} watches post {post}")
        task.sleep(3)
    }
}
"#;

#[derive(Default)]
struct Guard {
    position: i32,
    /// Where it is going, and the task that ends when it gets there.
    errand: Option<(i32, Pending)>,
}

fn main() -> aipo::Result<()> {
    play(Output::stdout())
}

fn play(output: Output) -> aipo::Result<()> {
    let guards = Rc::new(RefCell::new([Guard::default(), Guard::default()]));

    // A script that never yields ends with a fault, instead of freezing the frame.
    let mut runtime = Runtime::new(&Config { fuel: Some(100_000), output, ..Config::default() });
    let world = guards.clone();
    runtime.register("world.walk_to", move |guard: usize, post: i32| {
        let arrival = Pending::default();
        world.borrow_mut().get_mut(guard).ok_or("no such guard")?.errand = Some((post, arrival.clone()));
        Ok(arrival)
    })?;
    runtime.load("guards.aipo", SCRIPT)?;
    runtime.spawn("patrol", (0, [4, 0]))?;
    runtime.spawn("patrol", (1, [-2, 5, 3]))?;

    for _frame in 0..30 {
        for guard in guards.borrow_mut().iter_mut() {
            if let Some((post, _)) = guard.errand {
                guard.position += (post - guard.position).signum();
            }
            if let Some((_, arrival)) = guard.errand.take_if(|(post, _)| *post == guard.position) {
                runtime.complete(&arrival, ())?;
            }
        }
        runtime.advance(1)?;
    }
    Ok(())
}

#[test]
fn the_guards_reach_their_posts_in_order() {
    let printed = aipo::Capture::default();
    play(printed.output()).unwrap();
    let posts: String = printed.take().lines().filter_map(|line| line.split("post").nth(1)).collect();
    assert_eq!(posts, " -2 4 0 5 3");
}
