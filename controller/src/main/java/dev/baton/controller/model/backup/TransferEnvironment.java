package dev.baton.controller.model.backup;

/** The variables that give a container what must not be among its arguments. */
public final class TransferEnvironment {
    public static final String PASSWORD = "BATON_BACKUP_PASSWORD";
    public static final String AUTHORITIES = "BATON_AUTHORITIES";
    public static final String CHAIN = "BATON_CERTIFICATE";
    public static final String KEY = "BATON_PRIVATE_KEY";
    public static final String STORE_AUTHORITIES = "BATON_STORE_AUTHORITIES";
    public static final String ACCESS_KEY = "AWS_ACCESS_KEY_ID";
    public static final String SECRET_KEY = "AWS_SECRET_ACCESS_KEY";
    public static final String SESSION_TOKEN = "AWS_SESSION_TOKEN";

    /** Empty once the restore has ended. */
    public static final String RESTORES = "BATON_RESTORES";

    private TransferEnvironment() {}
}
