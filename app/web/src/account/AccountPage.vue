<script setup lang="ts">
import { may, me } from '../auth/session'
import PageFrame from '../components/PageFrame.vue'
import ApiTokens from './ApiTokens.vue'
import DocumentSystemAccount from './DocumentSystemAccount.vue'
import OwnData from './OwnData.vue'
import PasswordSetting from './PasswordSetting.vue'
import PreferenceSettings from './PreferenceSettings.vue'
import ServiceCredentials from './ServiceCredentials.vue'
import { t } from './wording'
</script>

<template>
  <PageFrame :title="t('account')" :hint="me?.username">
    <ul class="ruled">
      <PreferenceSettings />
      <PasswordSetting v-if="me?.signed_in_with === 'password'" />
      <template v-if="may('chat:use')">
        <DocumentSystemAccount />
        <ServiceCredentials />
        <OwnData />
      </template>
      <ApiTokens />
    </ul>
  </PageFrame>
</template>
