//! What a browser would keep between requests: cookies, and the tokens against forgery in the pages that it saw.

use std::collections::{BTreeMap, HashMap};
use std::sync::Mutex;

use cookie::Cookie;
use cookie::time::OffsetDateTime;
use reqwest::header::{COOKIE, HeaderMap, SET_COOKIE};
use reqwest::{Request, Url};

use super::html;

const TOKEN_HEADER: &str = "x-csrf-token";
/// Browsers keep about as many cookies for one site.
const KEPT: usize = 200;

/// Unlike a browser it tells ports apart, since those of one machine belong to different programs.
#[derive(Default)]
pub struct Visitor(Mutex<HashMap<String, Site>>);

#[derive(Default)]
struct Site {
    /// By path and name.
    cookies: BTreeMap<(String, String), (String, Option<OffsetDateTime>)>,
    /// It holds for the whole session.
    token: Option<String>,
    /// By the path that the form is sent to.
    form_tokens: HashMap<String, String>,
}

impl Visitor {
    /// Headers that the request has already stay as they are.
    pub fn add_headers(&self, request: &mut Request) {
        let url = request.url().clone();
        let (cookies, token) = self.at(&url, |site| {
            let token = site.token.as_ref().or(site.form_tokens.get(url.path()));
            (site.cookies_for(url.path()), token.cloned())
        });
        let token = token.filter(|_| !request.method().is_safe());
        for (name, value) in [(COOKIE.as_str(), cookies), (TOKEN_HEADER, token)] {
            if let Some(value) = value.and_then(|it| it.parse().ok()) {
                request.headers_mut().entry(name).or_insert(value);
            }
        }
    }

    /// Says whether the page had a token for the whole session, or for a form.
    pub fn take_note(&self, url: &Url, headers: &HeaderMap, body: &str) -> bool {
        let cookies = headers.get_all(SET_COOKIE).into_iter();
        let cookies = cookies.filter_map(|it| Cookie::parse(it.to_str().ok()?).ok());
        self.at(url, |site| {
            cookies.for_each(|cookie| site.set(&cookie, url.path()));
            site.read_tokens(url, body)
        })
    }

    pub fn forget_tokens(&self, url: &Url) {
        self.at(url, |site| (site.token, site.form_tokens) = Default::default());
    }

    fn at<T>(&self, url: &Url, action: impl FnOnce(&mut Site) -> T) -> T {
        let mut sites = self.0.lock().expect("not poisoned");
        action(sites.entry(url.origin().ascii_serialization()).or_default())
    }
}

impl Site {
    fn set(&mut self, cookie: &Cookie, path: &str) {
        let folder = path.rsplit_once('/').map(|it| it.0).filter(|it| !it.is_empty());
        let path = cookie.path().filter(|it| it.starts_with('/')).or(folder).unwrap_or("/");
        let now = OffsetDateTime::now_utc();
        let end = cookie.max_age().map(|age| now.saturating_add(age)).or(cookie.expires_datetime());
        let key = (path.to_owned(), cookie.name().to_owned());
        self.cookies.remove(&key);
        self.cookies.retain(|_, (_, end)| end.is_none_or(|end| end > now));
        if self.cookies.len() < KEPT {
            self.cookies.insert(key, (cookie.value().to_owned(), end));
        }
    }

    /// Those of the longest path come first.
    fn cookies_for(&self, path: &str) -> Option<String> {
        let now = OffsetDateTime::now_utc();
        let pairs = self.cookies.iter().rev().filter_map(|((folder, name), (value, end))| {
            let rest = path.strip_prefix(folder.as_str())?;
            let is_inside = rest.is_empty() || rest.starts_with('/') || folder.ends_with('/');
            (is_inside && end.is_none_or(|end| end > now)).then(|| format!("{name}={value}"))
        });
        pairs.reduce(|all, pair| format!("{all}; {pair}"))
    }

    fn read_tokens(&mut self, url: &Url, page: &str) -> bool {
        let (mut action, mut has_any) = (None, false);
        for tag in html::tags(page) {
            match (tag.name, tag.attribute("name").as_deref()) {
                ("meta", Some("csrf-token")) => self.token = tag.attribute("content"),
                ("input", Some("authenticity_token")) if self.form_tokens.len() < KEPT => {
                    self.form_tokens.extend(action.clone().zip(tag.attribute("value")))
                }
                ("form", _) => {
                    let target = url.join(&tag.attribute("action").unwrap_or_default());
                    action = target.ok().map(|it| it.path().to_owned());
                    continue;
                }
                _ => continue,
            }
            has_any = true;
        }
        has_any
    }
}

#[cfg(test)]
mod tests {
    use reqwest::Method;

    use super::*;

    fn sent(visitor: &Visitor, method: Method, url: &str, header: &str) -> Option<String> {
        let mut request = Request::new(method, url.parse().unwrap());
        visitor.add_headers(&mut request);
        request.headers().get(header).map(|it| it.to_str().unwrap().to_owned())
    }

    fn after(cookies: &[&str], page: &str) -> Visitor {
        let visitor = Visitor::default();
        let headers = cookies.iter().map(|it| (SET_COOKIE, it.parse().unwrap())).collect();
        visitor.take_note(&"http://localhost:1/shop/cart".parse().unwrap(), &headers, page);
        visitor
    }

    #[test]
    fn a_cookie_goes_to_its_own_port_and_path_until_it_is_deleted() {
        let gone = "c=; path=/; expires=Thu, 01 Jan 1970 00:00:00 GMT";
        let visitor = after(&["a=1%3D; path=/; HttpOnly", "b=2", "c=3; path=/", gone], "");
        let cookies = |url| sent(&visitor, Method::GET, url, "cookie");
        assert_eq!(cookies("http://localhost:1/shop/tea").as_deref(), Some("b=2; a=1%3D"));
        assert_eq!(cookies("http://localhost:1/shopping").as_deref(), Some("a=1%3D"));
        assert_eq!(cookies("http://localhost:2/shop/tea"), None);
    }

    #[test]
    fn the_token_of_a_form_goes_only_where_that_form_does() {
        let form = r#"<form action="/pay?x=1"><input value="a&#43;b" name="authenticity_token">"#;
        let visitor = after(&[], form);
        let token = |method, url| sent(&visitor, method, url, TOKEN_HEADER);
        assert_eq!(token(Method::POST, "http://localhost:1/pay").as_deref(), Some("a+b"));
        assert_eq!(token(Method::POST, "http://localhost:1/other"), None);
        assert_eq!(token(Method::GET, "http://localhost:1/pay"), None);
    }
}
