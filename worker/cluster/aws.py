"""Signs requests to Amazon OpenSearch Service with SigV4. The home of botocore, which is an extra."""

import hashlib
from urllib.parse import urlsplit

from worker.errors import AccessError, RetryError, SettingsError


class Signer:
    """Takes credentials from botocore's usual chain at the first request, and renews those that expire."""

    def __init__(self, region: str) -> None:
        try:
            import botocore.session
        except ImportError:
            raise SettingsError("aws_region needs the extra `aws`: pip install 'kp-enrich[aws]'") from None
        self._region, self._session = region, botocore.session.get_session()

    def sign(self, method: str, url: str, body: bytes) -> dict[str, str]:
        """The headers to add to this request."""
        from botocore import auth, awsrequest, exceptions

        try:
            if (credentials := self._session.get_credentials()) is None:
                raise exceptions.NoCredentialsError
            current = credentials.get_frozen_credentials()
        except (
            exceptions.ConnectionError,
            exceptions.HTTPClientError,
            exceptions.CredentialRetrievalError,
        ) as error:
            raise RetryError(f"cannot get AWS credentials for now: {error}") from None
        except (exceptions.BotoCoreError, exceptions.ClientError) as error:
            raise AccessError(
                f"cannot get AWS credentials ({error}): set AWS_PROFILE or the keys, or attach a role"
            ) from None
        headers = {"host": urlsplit(url).netloc, "x-amz-content-sha256": hashlib.sha256(body).hexdigest()}
        request = awsrequest.AWSRequest(method, url, headers, body)
        auth.SigV4Auth(current, "es", self._region).add_auth(request)
        return dict(request.headers.items())
