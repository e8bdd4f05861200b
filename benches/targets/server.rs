//! What `girb why` costs a development server: the CPU of a request, and memory as requests go by.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};

use girb_testkit::{Project, Rails};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use crate::GIRB;
use crate::clocks::cpu_seconds;
use crate::figures::{Figures, paired_bests};

const BATCHES: usize = 10;
const BATCH: usize = 100;

const FAILING_CONTROLLER: &str = "class FaultsController < ActionController::Base
  def show = render(plain: { eu: 900 }[params[:zone]] / 100)
end";

pub fn measure(figures: &mut Figures) {
    let project = Rails::app();
    project.write("app/controllers/faults_controller.rb", FAILING_CONTROLLER);
    let routes = project.read("config/routes.rb");
    project.write(
        "config/routes.rb",
        routes.replace("  root", "  get 'fault' => 'faults#show'\n  root"),
    );

    let (plain, recorded) = (Server::start(&project, false), Server::start(&project, true));
    let (without, with) = paired_bests(BATCHES, || plain.batch(), || recorded.batch());
    let detail = format!("{with:.2} ms against {without:.2}");
    figures.at_most("a recorded development request", with / without, 1.5, "×", &detail);
    drop((plain, recorded));

    let server = Server::start(&project, true);
    let megabytes_after = |count: usize, fails: bool| {
        (0..count).for_each(|turn| server.request(turn, fails));
        server.megabytes()
    };
    let mut compare = |name: &str, early: f64, late: f64, limit: f64| {
        figures.at_most(
            name,
            late / early,
            limit,
            "×",
            &format!("{late:.0} MB against {early:.0}"),
        );
    };
    let [early, late] = [1000, 9000].map(|count| megabytes_after(count, false));
    compare("memory of the server, 10,000 requests against 1,000", early[0], late[0], 1.1);
    compare("memory of girb, the same", early[1], late[1], 1.1);
    // Rails' error pages make a server grow with or without girb. girb lists its first 1,000 failures.
    let [early, late] = [20, 180].map(|count| megabytes_after(count, true));
    compare("memory of girb, 200 failures against 20", early[1], late[1], 1.3);
}

struct Server {
    child: Child,
    puma: u32,
    port: u16,
}

impl Server {
    fn start(project: &Project, is_recorded: bool) -> Server {
        let words = [GIRB, "why", "--no-model", "--no-save", "bundle", "exec", "puma"];
        let words = if is_recorded { &words[..] } else { &words[4..] };
        let mut command = project.command(words[0]);
        command.args(&words[1..]).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = command.spawn().expect("it starts");
        let mut lines = BufReader::new(child.stdout.take().expect("piped")).lines();
        let mut number_after = |mark: &str| -> u32 {
            let mut lines = lines.by_ref().map_while(Result::ok);
            lines.find_map(|it| it.split_once(mark)?.1.trim().parse().ok()).expect("Puma says so")
        };
        let (puma, port) = (number_after("PID:"), number_after("http://127.0.0.1:") as u16);
        std::thread::spawn(move || lines.count());
        Server { child, puma, port }
    }

    /// The CPU time of one request in ms, with girb's own.
    fn batch(&self) -> f64 {
        let own = (self.child.id() != self.puma).then(|| self.child.id());
        let used = || own.into_iter().chain([self.puma]).map(cpu_seconds).sum::<f64>();
        let before = used();
        (0..BATCH).for_each(|turn| self.request(turn, false));
        (used() - before) * 1000.0 / BATCH as f64
    }

    fn request(&self, turn: usize, fails: bool) {
        let path =
            if fails { "/fault?zone=eu" } else { ["/orders", "/orders/1", "/orders/2"][turn % 3] };
        let mut stream = TcpStream::connect(("127.0.0.1", self.port)).expect("it listens");
        write!(stream, "GET {path} HTTP/1.0\r\nHost: localhost\r\n\r\n").expect("it reads");
        let mut response = String::new();
        stream.read_to_string(&mut response).expect("it answers");
        assert_eq!(&response[9..12], if fails { "500" } else { "200" });
    }

    /// What Puma and girb have resident.
    fn megabytes(&self) -> [f64; 2] {
        [self.puma, self.child.id()].map(|pid| {
            let listing = Command::new("ps").args(["-o", "rss=", "-p", &pid.to_string()]).output();
            let kilobytes = String::from_utf8(listing.expect("ps").stdout).expect("text");
            kilobytes.trim().parse::<f64>().expect("a size") / 1024.0
        })
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = kill(Pid::from_raw(self.puma as i32), Signal::SIGKILL);
        let _ = self.child.wait();
    }
}
