//! What Rails' methods are for, going by their names alone. They say nothing of what a call changes.

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Convention {
    /// Hands a job or a mail over.
    Enqueues,
    Persists,
    Reloads,
    /// Declares a validation.
    Validates,
    /// Answers a request.
    Responds,

    // In a test.
    AsksValidity,
    ReadsResponse,
    ReadsPage,
    /// Its first string is a CSS selector.
    Selects,
    WatchesEffects,
}

impl Convention {
    pub fn covers(self, name: &str) -> bool {
        let fits =
            |it: &str| it.strip_suffix('*').map_or(it == name, |start| name.starts_with(start));
        self.names().split(' ').any(fits)
    }

    /// A `*` stands for the rest of a name.
    fn names(self) -> &'static str {
        match self {
            Convention::Enqueues => {
                "deliver deliver_later* deliver_now* perform_async perform_at perform_in \
                perform_later perform_now"
            }
            Convention::Persists => {
                "create create! decrement! delete_all destroy destroy! destroy_all \
                find_or_create_by* increment! insert* save save! toggle! touch update update! update_a* update_col* upsert*"
            }
            Convention::Reloads => "lock! reload with_lock",
            Convention::Validates => "validate validates*",
            Convention::Responds => "head redirect_back* redirect_to render send_data send_file",
            Convention::AsksValidity => {
                "be_invalid be_valid errors invalid? persisted? save valid?"
            }
            Convention::ReadsResponse => {
                "assert_redirected_to assert_response be_redirect be_successful flash \
                follow_redirect! have_http_status location redirect_to redirect_url status"
            }
            Convention::ReadsPage => {
                "as_json assert_no_text assert_text body decoded encoded html_document page \
                parsed_body rendered to_json"
            }
            Convention::Selects => {
                "assert_css assert_dom assert_no_dom assert_no_selector assert_not_dom \
                assert_not_select assert_select assert_selector at_css css css_select have_css have_no_css have_selector"
            }
            Convention::WatchesEffects => {
                "assert_changes assert_difference assert_emails assert_enqueued* \
                assert_no_* assert_performed* change deliveries enqueued_jobs have_been_enqueued have_enqueued*"
            }
        }
    }
}
