<script setup lang="ts">
import { api } from '../../api/client'
import { useLoaded } from '../../api/loading'
import WhenLoaded from '../../components/WhenLoaded.vue'
import DataTable from '../../consoles/DataTable.vue'
import PageSection from '../../consoles/PageSection.vue'
import { t } from '../wording'

const roles = useLoaded(async () => {
  const permissions = await api.all('/admin/permissions')
  return [...new Set(permissions.flatMap((one) => one.built_in_roles))].map((role) => ({
    role,
    permissions: permissions.filter((one) => one.built_in_roles.includes(role)).map(({ code }) => code),
  }))
})
</script>

<template>
  <PageSection :title="t('builtInRoles')">
    <WhenLoaded v-slot="{ value }" :loaded="roles">
      <DataTable :label="t('builtInRoles')" :rows="value" :columns="['role', 'permissions']" />
    </WhenLoaded>
  </PageSection>
</template>
