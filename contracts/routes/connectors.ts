import { z } from 'zod';
import { withSeen } from '../common.ts';
import {
  Authorization,
  Connector,
  ConnectorParams,
  ConnectorTemplate,
  ConnectorTest,
  EnableConnector,
  FinishAuthorization,
  GrantParams,
  ImportConnectors,
  ImportedConnector,
  InstallConnector,
  SetGrant,
} from '../connectors.ts';
import { route } from '../route.ts';

export const connectors = {
  catalog: route('GET /connector-templates', {
    id: 'listConnectorTemplates',
    summary: 'List the catalog of MCP servers',
    returns: z.array(ConnectorTemplate),
  }),
  list: route('GET /connectors', {
    id: 'listConnectors',
    summary: "List the workspace's connectors and, for admins, those that it could enable",
    returns: z.array(Connector),
  }),
  install: route('PUT /connectors/:name', {
    id: 'installConnector',
    summary: 'Install a connector for the organization, or replace its settings',
    description: 'A new address ends all of its grants.',
    params: ConnectorParams,
    body: withSeen(InstallConnector),
    returns: Connector,
  }),
  uninstall: route('DELETE /connectors/:name', {
    id: 'uninstallConnector',
    summary: 'Remove it from every workspace, with its grants',
    params: ConnectorParams,
  }),
  import: route('POST /connector-imports', {
    id: 'importConnectors',
    summary: 'Install and enable the servers of an `mcpServers` block',
    body: ImportConnectors,
    positional: 'text',
    returns: z.array(ImportedConnector),
  }),
  enable: route('PUT /connectors/:name/enabled', {
    id: 'enableConnector',
    summary: 'Enable it in this workspace, and say whose account it uses',
    params: ConnectorParams,
    body: EnableConnector,
    positional: 'credentials',
    returns: Connector,
  }),
  disable: route('DELETE /connectors/:name/enabled', {
    id: 'disableConnector',
    summary: 'Disable it in this workspace',
    params: ConnectorParams,
  }),
  test: route('POST /connectors/:name/test', {
    id: 'testConnector',
    summary: 'Connect as your runs would, and list its tools or say what is wrong',
    params: ConnectorParams,
    returns: ConnectorTest,
    repeatable: true,
  }),
  grant: route('PUT /connectors/:name/grants/:scope', {
    id: 'setConnectorGrant',
    summary: 'Connect an account with static headers',
    params: GrantParams,
    body: SetGrant,
    positional: 'headers',
  }),
  revoke: route('DELETE /connectors/:name/grants/:scope', {
    id: 'deleteConnectorGrant',
    summary: 'Disconnect an account',
    params: GrantParams,
  }),
  authorize: route('POST /connectors/:name/grants/:scope/authorize', {
    id: 'beginConnectorAuthorization',
    summary: 'Begin to connect an account with OAuth',
    params: GrantParams,
    returns: Authorization,
  }),
  /** Takes the address that the browser was sent back to. */
  finishAuthorization: route('POST /connector-authorizations/finish', {
    id: 'finishConnectorAuthorization',
    summary: 'Finish a sign-in that you began, with the address that it came back to',
    body: FinishAuthorization,
    positional: 'url',
    returns: z.object({ name: z.string() }),
  }),
};
