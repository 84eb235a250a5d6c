from conformance.store.accounts import Key as Key  # forwarded
from conformance.store.accounts import Samples as Samples  # forwarded
from conformance.store.accounts import add_samples as add_samples  # forwarded
from conformance.store.accounts import key_of as key_of  # forwarded
from conformance.store.accounts import trials_of as trials_of  # forwarded
