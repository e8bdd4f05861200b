//! The English words from which the names of methods, variables and classes are read.

use std::collections::HashSet;
use std::sync::OnceLock;

/// A list that is too long to scan for each call.
pub(super) struct Words {
    text: &'static str,
    set: OnceLock<HashSet<&'static str>>,
}

impl Words {
    pub(super) const fn new(text: &'static str) -> Self {
        Self { text, set: OnceLock::new() }
    }

    pub(super) fn has(&self, word: &str) -> bool {
        self.set.get_or_init(|| self.text.split(' ').collect()).contains(word)
    }
}

/// Verbs that reach outside the process, whatever they are said to.
pub(super) static REACHING: Words = Words::new(
    "send deliver publish broadcast notify announce transmit upload download sync synchronize replicate persist \
     save commit rollback write overwrite enqueue requeue purge wipe erase destroy nuke obliterate vacuum deploy \
     provision deprovision decommission install uninstall reboot restart shutdown terminate migrate import export \
     backup restore ingest reindex backfill seed charge refund payout disburse tweet sms email mail dial scrape \
     crawl connect disconnect login logout logon logoff ack nack acknowledge mount unmount transcode geocode \
     invalidate evict bust failover spawn launch poweroff bgsave post relay navigate goto click blast expunge shred \
     redrive syndicate",
);

/// Verbs of business, which change what is stored about someone or something.
pub(super) static SETTLING: Words = Words::new(
    "approve reject decline deny accept confirm cancel void settle capture authorize pay bill invoice purchase buy \
     sell sale checkout place submit ship fulfill fulfil complete finish finalize finalise conclude renew upgrade \
     downgrade promote demote activate deactivate suspend ban block lock expire archive trash discard retire revoke \
     grant invite enroll enrol register deregister subscribe follow friend transfer deposit withdraw credit debit \
     reimburse redeem reserve book schedule postpone snooze pause resume escalate assign claim release remind alert \
     report flag vote upvote downvote like comment reply share anonymize anonymise impersonate onboard offboard \
     reconcile issue award reward penalize refill replenish restock allocate deallocate dispute chargeback abandon \
     dismiss hire mute kick quarantine blacklist whitelist moderate signup signin signout rotate scale forward \
     message text ping track identify record log audit index snapshot tag label pin star lend borrow revert undo \
     repair recover fund donate bid apologize welcome greet transition consume produce expel evict discontinue \
     initiate spend acquire sign countersign cosign notarize certify accredit endorse waive forgive forfeit repay \
     prepay remit tender liquidate foreclose accrue amortize levy garnish compensate tip gift give earn win lose \
     bet wager trade lease rent preorder backorder procure recall dispense distribute bookmark favorite favourite \
     mention nudge poke rsvp attend admit discharge graduate matriculate nominate elect appoint delegate entitle \
     enlist recruit furlough reinstate reprimand sanction banish shadowban redact censor disapprove disallow \
     disqualify dissolve disband disown disassociate dissociate associate affiliate adopt introduce refer contact \
     inform prompt respond answer petition appeal overrule veto ratify enact enforce repeal rescind annul nullify \
     supersede deprecate sunset decommit relinquish surrender vacate occupy preempt hold lapse consolidate dedupe \
     deduplicate pseudonymize spam triage prioritize prioritise deprioritize reprice recalculate recompute recount \
     rebalance relist delist auction pledge retract prescribe administer vaccinate lodge underwrite insure reprint \
     requisition unveil abdicate evacuate seize confiscate impound detain arrest pardon excuse outsource \
     subcontract negotiate counteroffer outbid undercut overdraw overcharge recoup reclaim retake resign rebook \
     rehire rejoin resell resubmit teach congratulate thank",
);

/// Verbs that change their receiver, which may be in memory or not.
pub(super) static CHANGING: Words = Words::new(
    "add remove delete update create insert upsert put set unset store push pop append prepend clear reset flush \
     drop truncate prune cleanup clean sweep compact replace rename move copy modify change edit patch alter amend \
     adjust increment decrement incr decr bump toggle enable disable mark touch attach detach link unlink bind \
     close stop start halt abort kill shut drain dequeue refresh regenerate rebuild populate fill setup teardown \
     swap switch resize empty forget warm fix grow shrink rm mv cp mkdir del establish reopen power turn duplicate \
     clone extend leave begin end use hit inc dec throttle bypass override initialize initialise init configure \
     bootstrap boot wake hibernate revive resurrect heal recycle increase decrease deduct subtract boost bury stash \
     shelve park assemble unzip compress decompress crop optimize optimise prefetch precompute prime propagate \
     cascade mirror materialize ensure correct rectify revise rework redo relocate reposition arrange reorder hide \
     reveal expose conceal seal freeze thaw take keep return carry bring toss burn tear break cut roll wind spin \
     skip proceed pair couple quit enter interrupt dispose deplete exhaust eject embed stamp mint opt recalc \
     receive fsync attempt obfuscate overhaul renumber resequence repoint reparent transplant graft harvest",
);

/// Verbs that set work going, without saying what work.
pub(super) static RUNNING: Words = Words::new(
    "call run perform execute exec invoke process handle work dispatch trigger fire emit retry replay",
);

/// Verbs that get something, which for a client means a request.
pub(super) static FETCHING: Words = Words::new(
    "get fetch find list load read retrieve request query search lookup poll pull scan stream describe head watch \
     browse visit download check ask",
);

/// Verbs that work something out, and the words with which Ruby's own readers begin.
pub(super) static COMPUTING: Words = Words::new(
    "calculate calc compute estimate derive determine evaluate score rank rate measure count sum total tally \
     average round convert parse format render serialize deserialize normalize normalise sanitize escape unescape \
     quote encode decode encrypt decrypt hash digest validate verify match compare diff build compose generate make \
     prepare preview present display describe explain summarize summarise translate localize humanize extract split \
     join merge combine group sort order filter select pick pluck detect resolve transform map reduce inject \
     collect classify categorize tokenize interpolate expand flatten wrap cast coerce dump inspect show print apply \
     simulate predict suggest choose test analyze analyse lex compile slugify mask each to as is has can should \
     with without within by for of in on at from where not only except all any first last next previous prev min \
     max top instance class method methods reflect attribute human recognize prorate overlap intersect contain \
     include cover calibrate approximate interpret infer guess deduce",
);

/// Verbs that are as often nouns: `order.refund.amount`, `upload_path`.
pub(super) static ALSO_NOUNS: Words = Words::new(
    "upload download import export backup restore sync commit charge refund payout deploy release capture purchase \
     checkout upgrade downgrade lock block ban archive invite grant claim dispute chargeback reserve update change \
     edit patch copy reset refresh setup cleanup run call process retry trigger dispatch rollback transfer \
     broadcast launch ship pay drop resume repair duplicate clone hit hold increase decrease boost override mirror \
     throttle return use stash crop roll spin skip break cut stamp trade lease appeal recall discharge place \
     attempt",
);

/// Nouns that are verbs only when they are given something: `comment.post`, but `wall.post(text)`.
pub(super) static MOSTLY_NOUNS: Words = Words::new(
    "post email mail sms tweet seed login mount bill invoice sale deposit credit debit book schedule alert report \
     flag vote like comment reply share issue award reward message text track record log audit index snapshot tag \
     label pin star fund bid welcome transition scale forward store link work friend empty signup produce power \
     leave tip bet wager rent preorder backorder bookmark favorite favourite mention rsvp delegate associate \
     affiliate contact prompt answer petition sanction spam auction pledge pair tender graduate park wind prime \
     correct sign win sunset lapse gift spend",
);

/// How the name of a value ends: `sync_status`, `publish_date`, `refund_amount`.
pub(super) static VALUE_NOUNS: Words = Words::new(
    "at on date time timestamp day days month year hour hours minutes seconds ms duration interval period window \
     deadline timeout delay status state reason code token id ids uuid key name title label type kind mode level \
     version number count size length limit threshold total subtotal amount sum price cost fee tax rate ratio \
     percent percentage cents balance value score weight quota discount feature setting permission url uri path dir \
     folder filename address host port method methods policy strategy options params attributes config settings \
     errors error result results summary history attempts progress format class callbacks description header \
     headers body subject payload template frequency priority position currency enabled required allowed pending \
     list queue line offset index column point words age by to from steps step rules rule terms timezone location",
);

/// A name that ends in one of these asks for something: `price_for`, `balance_on`.
pub(super) static PREPOSITIONS: Words =
    Words::new("for at on in of by between since before after within per until with without from");

/// Words that may stand before the verb.
pub(super) static ADVERBS: Words = Words::new(
    "force bulk batch mass multi soft hard auto async safe safely really manually do try re partial fully",
);

/// Things that work something out, and things that are kept in memory.
pub(super) static LOCAL_THINGS: Words = Words::new(
    "calculator calc parser lexer tokenizer scanner formatter validator presenter serializer decorator policy query \
     builder matcher renderer converter normalizer estimator resolver finder selector filter comparator checker \
     evaluator analyzer detector mapper transformer encoder decoder sanitizer extractor classifier scorer ranker \
     sorter splitter solver interpreter compiler visitor helper helpers util utils contract schema pricer strategy \
     rule rules formula predicate block blk proc lambda fn func f callable comparison cart basket tree node graph \
     stack list heap trie matrix grid vector board enumerator enum iterator counter timer stopwatch mutex monitor \
     fiber logger tracer trace tp profiler statistics stats math money version game",
);

/// What a service may be about if it only computes.
pub(super) static COMPUTED_TOPICS: Words = Words::new(
    "pricing price tax taxes discount discounts total totals calculation validation formatting parsing conversion \
     scoring ranking estimate estimation eligibility fee fees proration preview summary slug backtrace",
);

/// Things whose purpose is to do work.
pub(super) static WORKERS: Words = Words::new(
    "service job worker task processor runner manager handler scheduler daemon server consumer interactor operation \
     command workflow pipeline migration migrator mailer notifier dispatcher executor supervisor orchestrator \
     coordinator provisioner container cluster deployment bot agent adapter provider backend driver browser printer \
     device channel exchange topic bus broker git generator import export sync backup listener observer",
);

/// Things that talk to another machine.
pub(super) static CLIENTS: Words = Words::new(
    "api sdk gateway http https smtp imap pop3 ftp sftp ssh scp ldap grpc graphql soap rpc websocket ws mqtt amqp",
);

/// Services and their libraries, as a variable or a namespace is called after them.
pub(super) static VENDORS: Words = Words::new(
    "aws s3 sqs sns ses ec2 dynamodb dynamo kinesis cloudwatch cloudfront gcs bigquery pubsub firestore firebase \
     fcm apns azure cloudflare cloudinary heroku digitalocean docker kubernetes kubeclient k8s consul etcd stripe \
     braintree paypal adyen plaid chargebee recurly paddle twilio vonage nexmo sendgrid mailgun mailchimp postmark \
     mandrill slack discord telegram pusher ably github gitlab octokit bitbucket jira trello asana zendesk \
     intercom hubspot salesforce restforce shopify airtable dropbox contentful algolia meilisearch typesense \
     elasticsearch opensearch elastic es solr kafka rdkafka rabbitmq bunny nats sentry bugsnag honeybadger rollbar \
     airbrake datadog statsd pagerduty mixpanel amplitude posthog openai anthropic faraday httparty excon savon \
     easypost shippo docusign auth0 okta xero quickbooks influxdb",
);

/// Verbs that compute on data, and act on a thing of business: `apply_rounding`, but `apply_payment`.
pub(super) static TWO_SIDED: Words = Words::new(
    "apply collect split merge combine convert generate make resolve verify print extract request check top cast \
     advance",
);

/// What an application stores, or has another service keep.
pub(super) static STORED_THINGS: Words = Words::new(
    "payment payments refund credit credits funds charge payout order orders invoice invoices receipt shipment \
     label subscription trial account accounts user users customer customers admin member owner primary public \
     private token key secret password pdf file files thumbnail thumbnails email phone dns domain identity \
     migration migrations changes approval review access in out up into vote stock inventory job jobs duplicates \
     with",
);

/// Methods of Ruby and Rails that stay in memory, although their words say otherwise or nothing.
pub(super) static IN_MEMORY: Words = Words::new(
    "puts p pp print printf sprintf warn raise fail require require_relative rand srand sleep loop catch throw \
     lambda proc binding caller caller_locations exit abort freeze yield_self define_method attr_accessor \
     attr_reader include extend t l basename sub_ext remove_method remove_const remove_instance_variable \
     set_backtrace set_encoding set_trace_func force_encoding drop_while take take_while delete_prefix \
     delete_suffix advance truncate_words compact compact_blank dig slice zip grep grep_v sub gsub tr ljust rjust \
     center unpack unpack1 pack strftime clamp floor ceil sample partition chunk cycle step upto downto index \
     rindex values_at synchronize store_translations limit offset joins left_joins left_outer_joins includes \
     preload eager_load references having distinct reorder rewhere reselect unscope or and excluding minimum \
     maximum page per paginate new assign_attributes write_attribute restore_attributes clear_changes_information \
     clear_attribute_changes mark_for_destruction reset_column_information clear_query_cache reload association \
     becomes authenticate transaction link_to camelcase titlecase parameterize pluralize singularize camelize \
     titleize tableize dasherize demodulize deconstantize constantize safe_constantize ordinalize rationalize \
     truncate_bytes casecmp byteindex byterindex getbyte setbyte byteslice bytesplice byteoffset scrub upcase \
     downcase capitalize swapcase crypt chomp tr_s squeeze unicode_normalize keep_if delete_if assoc rassoc product \
     shuffle chain reverse reverse_merge reverse_each deep_merge stringify_keys symbolize_keys default pow chr gcd \
     lcm ceildiv div divmod fdiv modulo quo iso8601 rfc3339 xmlschema localtime ago end_of_week end_of_day \
     end_of_month end_of_quarter end_of_year subtract pretty_print const_get const_set curry unbind clone \
     slice_when chunk_while rewind first_or_initialize regroup annotate readonly create_with arel permit expect eq \
     not_eq gt gteq lt lteq dup silence tagged excerpt",
);

/// Nouns that take an argument to say which one: `order.item(sku)`, `row.field("a")`.
pub(super) static PLAIN_NOUNS: Words = Words::new(
    "item entry element row cell field child parent node edge variant plan role group team user owner author \
     category product line page slot seat zone region country locale unit image avatar gravatar thumbnail icon \
     color colour style view layout section chapter part piece option flag metric stat figure vat eta net gross \
     margin profit revenue income wage salary budget stock usage area volume width height depth speed week quarter \
     term season range span gap delta mean median mode trend rank grade tier stage phase dot norm angle fare toll \
     premium commission bonus allowance",
);
